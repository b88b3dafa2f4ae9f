"""A folder to a Hub repository, in one commit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id

from ..errors import InputError


def check_repo_id(repo_id: str) -> None:
    try:
        validate_repo_id(repo_id)
    except HFValidationError as error:
        raise InputError(f"{repo_id!r} cannot name a repository. {error}") from None


class Uploader:
    """Checks the token at once, so that no slow work is done in vain."""

    def __init__(self, token: str | bool | None = None) -> None:
        self._token = (token if isinstance(token, str) else token is not False and get_token()) or ""
        if not self._token:
            raise InputError("Publishing needs a Hub token with write access. Run `hf auth login`, or set HF_TOKEN.")
        if not all("!" <= each <= "~" for each in self._token):
            raise InputError("The Hub token holds a space or an odd character. Copy it again.")
        self._api = HfApi(token=self._token)
        with self._explained("the Hub"):
            self._user = self._api.whoami()["name"]

    def full_id(self, repo_id: str) -> str:
        return repo_id if "/" in repo_id else f"{self._user}/{repo_id}"

    @contextmanager
    def _explained(self, target: str) -> Iterator[None]:
        """The client's own errors are left out of the chain, since a server's reply may quote the token."""
        try:
            yield
        except InputError:
            raise
        except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:
            cause = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error  # of one file
            status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
            reason = " ".join(str(getattr(cause, "server_message", None) or cause).split()).replace(self._token, "***")
            if status == 401:
                message = "The Hub does not accept the token. Run `hf auth login` with one that has write access."
            elif status == 403:
                message = f"No permission to write to {target}. Use your own namespace, and a token with write access."
            elif (status and status < 500) or isinstance(cause, ValueError):
                message = f"The push to {target} was refused: {reason}"
            else:
                message = (
                    f"The connection to {target} broke off ({reason}). "
                    "A push is one commit, so nothing is half published. Repeat it."
                )
            raise InputError(message) from None

    def create(self, repo_id: str, repo_type: str, public: bool) -> str:
        """Returns its address. A repository that exists keeps its visibility, so the two must agree."""
        with self._explained(repo_id):
            sdk = "gradio" if repo_type == "space" else None
            url = self._api.create_repo(repo_id, repo_type=repo_type, private=not public, exist_ok=True, space_sdk=sdk)
            is_private = self._api.repo_info(repo_id, repo_type=repo_type).private
        if not is_private and not public:
            raise InputError(f"{repo_id} exists and is public. Add --public to push there, or choose another name.")
        if is_private and public:
            raise InputError(f"{repo_id} exists and is private. Leave out --public, or change that on the Hub.")
        return str(url)

    def commit(self, folder: Path, repo_id: str, repo_type: str, replaced: Sequence[str], message: str) -> None:
        """Files that match `replaced` and are not in `folder` are of an earlier push, and are deleted."""
        files = {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}
        with self._explained(repo_id):
            earlier = set(self._api.list_repo_files(repo_id, repo_type=repo_type))
            stale = [name for name in earlier - set(files) if any(fnmatch(name, pattern) for pattern in replaced)]
            operations: list[Any] = [*map(CommitOperationDelete, sorted(stale))]
            operations += map(CommitOperationAdd, files, files.values())
            # Not `upload_folder`, which may split a folder over several commits.
            self._api.create_commit(repo_id, operations, commit_message=message, repo_type=repo_type)
