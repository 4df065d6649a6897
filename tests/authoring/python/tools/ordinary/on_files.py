import glob
import importlib.resources
import os
import pkgutil
import shutil
import sqlite3
import tempfile
from pathlib import Path
from typing import Any

import toolcell

HERE = Path(__file__).parent
left_open = []


def may_write(path: str) -> bool:
    return os.access(path, os.W_OK)


def read(path: str) -> str:
    with open(path) as file:
        return file.read()


def write(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def create(path: str) -> None:
    open(path, "w").close()


def names(folder: str) -> list[str]:
    return sorted(os.listdir(folder))


def with_aliases(aliases: list[str], action: str, *arguments: Any) -> Any:
    os.environ["TOOLCELL_WORKSPACE_ALIASES"] = "\n".join(aliases)
    return globals()[action](*arguments)


def sent_paths(paths: list[str], file: bool) -> list[Any]:
    answers: list[Any] = []
    for path in paths:
        try:
            answers.append(toolcell.workspace_path(path, file=file))
        except toolcell.Failure as failure:
            answers.append({"message": failure.message})
    return answers


def write_without_closing(path: str) -> None:
    left_open.append(open(path, "w"))  # noqa: SIM115
    left_open[0].write("flushed")


def write_and_fail(path: str) -> None:
    write(path, "lost")
    raise RuntimeError("after writing")


def listings() -> dict[str, Any]:
    return {
        "walk": sorted(os.path.join(folder, name) for folder, _, names in os.walk("src") for name in names),
        "rglob": sorted(map(str, Path("src").rglob("*.txt"))),
        "glob": sorted(glob.glob("src/**/*.txt", recursive=True)),
        "bytes": sorted(entry.path.decode() for entry in os.scandir(b"src/deep")),
    }


def in_folder(folder: str, name: str) -> list[str]:
    os.chdir(folder)
    resolved = Path(name).resolve(strict=True)
    return [os.getcwd(), str(resolved), resolved.read_text(), read(name)]


def reorganise() -> None:
    shutil.copytree("src", "copy")
    shutil.move("copy/a.txt", "moved.txt")
    shutil.rmtree("src")


def scratch() -> list[str]:
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("w+") as named:
        write(f"{folder}/a/b.txt", "in a folder")
        print("named", end="", file=named, flush=True)
        with tempfile.TemporaryFile("w+") as unnamed, open(os.devnull, "w") as null:
            null.write("dropped")
            unnamed.write("unnamed")
            unnamed.seek(0)
            return [read(f"{folder}/a/b.txt"), read(named.name), unnamed.read()]


def database(path: str) -> list[Any]:
    with sqlite3.connect(path) as connection:
        connection.execute("create table if not exists calls (id integer primary key)")
        connection.execute("insert into calls default values")
    return connection.execute("select count(*) from calls").fetchone()


def own_data() -> list[Any]:
    copy = shutil.copy(HERE / "kit/data/words.txt", tempfile.gettempdir())
    return [
        read(os.path.join(os.path.dirname(__file__), "kit", "data", "words.txt")),
        importlib.resources.files("kit").joinpath("data/words.txt").read_text(),
        pkgutil.get_data("kit", "data/words.txt").decode(),
        read(copy),
    ]


def read_own(name: str) -> str:
    return read(f"{HERE}/{name}")


def own_files() -> list[str]:
    return sorted(str(path.relative_to(HERE)) for path in HERE.rglob("*") if path.is_file() and path.suffix != ".py")


def change_own_data() -> None:
    (HERE / "kit/data/words.txt").write_text("changed")
