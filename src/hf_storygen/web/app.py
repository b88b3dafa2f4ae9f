"""`storygen demo`, which is also the Space."""

from importlib.util import find_spec

from ..errors import InputError


def demo(*, host: str = "127.0.0.1", port: int | None = None) -> None:
    """Serve the page until interrupted."""
    if not (find_spec("gradio") and find_spec("matplotlib")):
        raise InputError('The demo needs Gradio and matplotlib. In the checkout, run: pip install ".[demo]"')
    import gradio as gr

    from . import markup, page
    from .actions import Actions

    theme = gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"])
    app = page.build_page(Actions())
    try:
        app.launch(
            server_name=host,
            server_port=port,
            share=False,
            ssr_mode=False,
            max_file_size=1,  # the page takes no files
            footer_links=[],
            theme=theme,
            head=page.HEAD,
            css=markup.STYLE + page.STYLE,
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port or '7860 or above'}. Choose another --port.") from error
