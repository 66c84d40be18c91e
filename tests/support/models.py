"""Stand-ins for mlx-lm, Apple's SDK and `fm`. Each takes its cue from the text that it is given."""

import asyncio
import enum
import json
import sys
import types

MLX_LM = """
import json, os, pathlib, time, types

class Tokenizer:
    def apply_chat_template(self, messages, **options):
        self.messages = messages
        return [0] * sum(len(message["content"].split()) for message in messages)

def load(folder, return_config):
    print("libraries print on stdout")
    return folder, Tokenizer(), json.loads(pathlib.Path(folder, "config.json").read_text())

def stream_generate(folder, tokenizer, prompt, max_tokens):
    text = tokenizer.messages[1]["content"]
    if text == "hang":
        pathlib.Path(folder, "hanging").write_text(str(os.getpid()))
        time.sleep(600)
    if text == "crash":
        os._exit(9)
    answer = {"pid": os.getpid(), "messages": tokenizer.messages, "offline": os.environ["HF_HUB_OFFLINE"]}
    yield types.SimpleNamespace(text=json.dumps(answer), finish_reason=None)
    yield types.SimpleNamespace(text="", finish_reason="length" if text == "ramble" else "stop")
"""

FM = f"""#!{sys.executable}
import json, pathlib, sys, time

if pathlib.Path(sys.argv[0]).with_name("unlicensed").exists():
    sys.exit("\\x1b[31mError:\\x1b[0m the licence is not accepted")
if sys.argv[1] == "respond":
    text = sys.stdin.buffer.read().decode()
    if text == "hang":
        time.sleep(600)
    if text == "long":
        sys.exit("Error: Exceeded model context window size")
    if text == "rude":
        sys.exit("Error: the model declined this text")
    print(json.dumps([sys.argv[3], text]))
"""


def apple_sdk(lack=None):
    class ExceededContextWindowSizeError(Exception):
        pass

    class GuardrailViolationError(Exception):
        pass

    class SystemLanguageModel:
        def __init__(self, *, guardrails):
            pass

        def is_available(self):
            return (False, enum.Enum("Reason", [lack])[lack]) if lack else (True, None)

    class LanguageModelSession:
        def __init__(self, *, instructions, model):
            self.instructions = instructions

        async def respond(self, text, *, options):
            if text == "hang":
                await asyncio.sleep(600)
            if failure := {"long": ExceededContextWindowSizeError, "rude": GuardrailViolationError}.get(text):
                raise failure(text)
            return json.dumps([self.instructions, text])

    return types.SimpleNamespace(
        ExceededContextWindowSizeError=ExceededContextWindowSizeError,
        SystemLanguageModel=SystemLanguageModel,
        SystemLanguageModelGuardrails=types.SimpleNamespace(PERMISSIVE_CONTENT_TRANSFORMATIONS=1),
        LanguageModelSession=LanguageModelSession,
        GenerationOptions=lambda *, sampling: sampling,
        SamplingMode=types.SimpleNamespace(greedy=lambda: "greedy"),
    )
