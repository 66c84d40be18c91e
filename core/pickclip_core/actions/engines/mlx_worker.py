"""The process that holds an MLX model: one JSON request a line on stdin, one JSON reply a line on stdout."""

import importlib
import json
import os
import queue
import sys
import threading
from typing import Any

_ASSUMED_CONTEXT = 4096
_SPARE_TOKENS = 2048


class _Model:
    def __init__(self, folder: str) -> None:
        self._mlx_lm = importlib.import_module("mlx_lm")
        self._model, self._tokenizer, config = self._mlx_lm.load(folder, return_config=True)
        self._context = {**config.get("text_config", {}), **config}.get("max_position_embeddings", _ASSUMED_CONTEXT)

    def answer(self, instructions: str, text: str) -> dict[str, str]:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        prompt = self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, enable_thinking=False)
        if len(prompt) >= self._context:
            return {"refusal": "too long"}
        room = min(self._context - len(prompt), 4 * len(prompt) + _SPARE_TOKENS)
        pieces, ending = [], None
        for step in self._mlx_lm.stream_generate(self._model, self._tokenizer, prompt, max_tokens=room):
            pieces.append(step.text)
            ending = step.finish_reason
        return {"answer": "".join(pieces)} if ending == "stop" else {"refusal": "cut short"}


def _listen(requests: queue.SimpleQueue[Any]) -> None:
    """Exit when the input ends, even in the middle of an answer: that means that the parent has gone."""
    try:
        # Not `sys.stdin`: Python aborts at exit if a thread is still reading that.
        with open(os.dup(0), "rb") as lines:
            for line in lines:
                requests.put(json.loads(line))
    finally:
        os._exit(0)


def _serve(folder: str) -> None:
    os.environ["HF_HUB_OFFLINE"] = "1"
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what libraries print must not end up among the replies
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    model = None
    while True:
        request = requests.get()
        try:
            model = model or _Model(folder)
            reply = model.answer(**request)
        except Exception as error:  # once the model is loaded, an error's text could quote the clip
            reply = {"failure": type(error).__name__ if model else f"{type(error).__name__}: {error}"[:300]}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1])
