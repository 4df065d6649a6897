from pathlib import Path

import httpx

from toolcell import Failure, run_command, workspace_path


def main(input):
    subject = input["subject"]
    match input["action"]:
        case "read":
            return Path(workspace_path(subject)).read_text()
        case "write":
            Path(workspace_path(subject)).write_text("")
        case "mkdir":
            Path(workspace_path(subject)).mkdir()
        case "run":
            return run_command(subject).stdout
        case "get":
            return str(httpx.get(subject, follow_redirects=True).status_code)
        case "fail":
            raise Failure(subject, "as asked")
        case _:
            raise ValueError("no such action")
    return ""
