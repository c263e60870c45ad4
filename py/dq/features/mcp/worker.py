"""The program that answers one call. It reads the request from stdin, and writes the reply to stdout."""

import os
import pickle
import signal
import sys
import traceback
from typing import Any

import msgspec

from dq.features.file_errors import explain_file_errors
from dq.features.mcp import tools
from dq.features.mcp.options import ServerOptions
from dq.features.mcp.pages import encode_answer, for_assistant
from dq.model.errors import DqError
from dq.model.words import shorten

_MAX_ERROR_LENGTH = 4000
_BUG = "This is a bug in dq. Please report it with the traceback in the server's log."


class Reply(msgspec.Struct):
    # The answer as JSON, or else what went wrong.
    text: str
    is_error: bool = False


def encode_request(options: ServerOptions, call: tools.AnyCall) -> bytes:
    return pickle.dumps((options, call))


def reply_to(options: ServerOptions, call: tools.AnyCall) -> Reply:
    try:
        with explain_file_errors():
            return Reply(encode_answer(_answer(options, call)))
    except DqError as error:
        return Reply(shorten(for_assistant(str(error)), _MAX_ERROR_LENGTH), is_error=True)
    except Exception:
        # The exception may quote the data, so it goes only to the log.
        traceback.print_exc()
        return Reply(_BUG, is_error=True)


def _answer(options: ServerOptions, call: tools.AnyCall) -> dict[str, Any]:
    """Import only what the call needs, since every call pays for its imports."""
    if isinstance(call, tools.LibraryCall):
        from dq.features.mcp.library import search_library

        return search_library(options, call)
    if isinstance(call, tools.ProfileCall | tools.TryRulesCall | tools.SaveRulesCall):
        from dq.features.mcp.live import answer_from_warehouse

        return answer_from_warehouse(options, call)
    from dq.features.mcp.results import answer_from_results

    return answer_from_results(options, call)


def main() -> None:
    # As after Ctrl-C, running queries are then cancelled and temporary files removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as reply_pipe:
        # Whatever dbt or a driver prints goes to the server's log.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        # dq shows a database's messages if stderr is a terminal, so it must not look like one.
        sys.stderr.isatty = lambda: False  # type: ignore[method-assign]
        try:
            reply = reply_to(*pickle.load(sys.stdin.buffer))
        except KeyboardInterrupt:
            reply = Reply("The call was interrupted.", is_error=True)
        reply_pipe.write(msgspec.json.encode(reply))


if __name__ == "__main__":
    main()
