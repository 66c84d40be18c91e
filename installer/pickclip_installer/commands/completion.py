import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the tab-completion script for both commands.

    \b
    bash, zsh:  eval "$(pickclip-setup completion zsh)"
    fish:       pickclip-setup completion fish | source
    """
    completion = get_completion_class(shell)
    assert completion
    for program in ("pickclip-setup", "pickclip"):
        variable = f"_{program.replace('-', '_').upper()}_COMPLETE"
        click.echo(completion(ctx.find_root().command, {}, program, variable).source())
