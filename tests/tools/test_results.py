"""A tool's result always fits a model's context."""

from langchain_core.tools import tool

from tool_runtime.results import MAX_RESULT_CHARS, guarded


def test_a_result_is_cut_only_when_it_is_too_long_and_then_says_so():
    @tool(response_format="content_and_artifact")
    def letters(size: int):
        """Write some letters."""
        return "a" * size, None

    ask = guarded(letters).invoke
    assert ask({"size": MAX_RESULT_CHARS}) == "a" * MAX_RESULT_CHARS
    assert ask({"size": MAX_RESULT_CHARS + 1}) == " ... (cut short)".rjust(MAX_RESULT_CHARS, "a")
