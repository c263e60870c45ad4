"""Speaks the protocol over stdio, and has a new process answer each call.

So every answer comes from the files as they are at that moment, nothing that dbt prints reaches the protocol,
no connection or lock on a DuckDB file outlives a call, and no crash ends the server.
"""

import os
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
import msgspec
from anyio.abc import Process
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from dq.features.mcp.options import ServerOptions
from dq.features.mcp.tools import INSTRUCTIONS, TOOLS, AnyCall, describe_tool, input_schema, read_call
from dq.features.mcp.worker import Reply, encode_request
from dq.model.errors import DqError

TIME_LIMIT_MINUTES = 10
_SECONDS_TO_CANCEL_QUERIES = 5
_MAX_READERS_OF_RESULTS = 4


def serve(options: ServerOptions) -> None:
    """Answer calls until the assistant closes stdin."""
    with tempfile.TemporaryDirectory(prefix="dq-") as folder:
        anyio.run(_serve, msgspec.structs.replace(options, parse_cache=Path(folder)))


async def _serve(options: ServerOptions) -> None:
    # Only one process can open a DuckDB file, and only one should edit the project.
    warehouse_turn = anyio.Semaphore(1)
    results_turn = anyio.Semaphore(_MAX_READERS_OF_RESULTS)

    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        names = [name for name, tool in TOOLS.items() if options.allows_writing or not tool.writes]
        return types.ListToolsResult(tools=list(map(_listing, names)))

    async def call_tool(_context: Any, parameters: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            call = read_call(
                parameters.name, parameters.arguments or {}, allows_writing=options.allows_writing
            )
            async with warehouse_turn if call.uses_warehouse else results_turn:
                reply = await _ask_worker(options, call)
        except DqError as error:
            reply = Reply(str(error), is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=reply.text)], is_error=reply.is_error)

    server = Server(
        "dq",
        version=version("dbt-dq"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (read_stream, write_stream):
        await server.run(read_stream, write_stream, server.create_initialization_options())


def _listing(name: str) -> types.Tool:
    writes = TOOLS[name].writes
    return types.Tool(
        name=name,
        description=describe_tool(name),
        input_schema=input_schema(name),
        annotations=types.ToolAnnotations(
            read_only_hint=not writes,
            destructive_hint=False,
            idempotent_hint=not writes,
            open_world_hint=False,
        ),
    )


async def _ask_worker(options: ServerOptions, call: AnyCall) -> Reply:
    request = encode_request(options, call)
    try:
        process = await anyio.open_process(
            [sys.executable, "-P", "-m", "dq.features.mcp.worker"],
            stderr=None,
            cwd=_working_folder(options),
            # With its telemetry on, dbt would write .user.yml beside the profile.
            env=os.environ | {"DO_NOT_TRACK": "1"},
        )
    except OSError as error:
        raise DqError(f"dq could not start: {error.filename}: {error.strerror}.") from error
    assert process.stdin and process.stdout
    try:
        # A call that writes is left to finish, even if the assistant cancels it.
        with anyio.move_on_after(60 * TIME_LIMIT_MINUTES, shield=call.writes):
            await process.stdin.send(request)
            await process.stdin.aclose()
            output = b"".join([chunk async for chunk in process.stdout])
            await process.wait()
            return msgspec.json.decode(output, type=Reply)
    except (msgspec.DecodeError, anyio.BrokenResourceError):
        raise DqError("dq ended without an answer. The server's log may say why.") from None
    finally:
        with anyio.CancelScope(shield=True):
            await _stop(process)
    raise DqError(f"There was no answer within {TIME_LIMIT_MINUTES} minutes, so the call was cancelled.")


def _working_folder(options: ServerOptions) -> Path:
    """Return the folder in which the user would run dbt, since a profile's relative paths start there.

    An assistant may start its servers in any folder.
    """
    return Path() if Path("profiles.yml").exists() else options.connection.project


async def _stop(process: Process) -> None:
    """End a worker that is still running, after it has had time to cancel its queries."""
    with suppress(ProcessLookupError), anyio.move_on_after(_SECONDS_TO_CANCEL_QUERIES):
        process.terminate()
        await process.wait()
    with suppress(ProcessLookupError):
        process.kill()
    await process.aclose()
