"""Treats a file that cannot be read or written as bad input, in the commands and the API alike."""

from collections.abc import Iterator
from contextlib import contextmanager

from dq.model.errors import DqError
from dq.model.words import printable


@contextmanager
def explain_file_errors() -> Iterator[None]:
    """Turn an OSError into a DqError that names the file."""
    try:
        yield
    except BrokenPipeError:
        # The next program closed the pipe, as in `dq score | head`. That is not bad input.
        raise
    except OSError as error:
        raise DqError(printable(f"{error.filename or 'A file'}: {error.strerror or error}.")) from error
