"""Each component is built once, and each test gets it in a new project with nothing granted."""

import shutil
from pathlib import Path

import pytest

from harness import FIXTURES, ROOT, Project, Tool, make_home


@pytest.fixture(scope="session")
def workshop(tmp_path_factory: pytest.TempPathFactory) -> Project:
    return Project(tmp_path_factory.mktemp("workshop"), make_home(tmp_path_factory.mktemp("home")))


@pytest.fixture
def project(workshop: Project, tmp_path: Path) -> Project:
    return Project(tmp_path.resolve(), workshop.home)


def _provide(name: str, workshop: Project, project: Project, source: Path | None, **files: str) -> Tool:
    component, log = workshop.root / "tools" / f"{name}.wasm", workshop.root / f"{name}.log"
    if not log.exists():
        workshop.add(name, source, files)
        log.write_text(Tool.build(workshop, name).build_log)
    (project.root / "tools").mkdir(exist_ok=True)
    shutil.copy(component, project.root / "tools")
    return Tool(project, name, log.read_text())


@pytest.fixture
def greet(workshop: Project, project: Project) -> Tool:
    return _provide("greet", workshop, project, None)


@pytest.fixture
def summarize_file(workshop: Project, project: Project) -> Tool:
    return _provide("summarize_file", workshop, project, ROOT / "guest-examples" / "python" / "summarize_file")


@pytest.fixture
def ordinary(workshop: Project, project: Project) -> Tool:
    private = {".env": "KEY=1", "prod.env": "KEY=2", "kit/.hidden": "3", "venv/pyvenv.cfg": ""}
    return _provide("ordinary", workshop, project, FIXTURES / "ordinary", **private)


@pytest.fixture
def networked(workshop: Project, project: Project) -> Tool:
    return _provide("networked", workshop, project, FIXTURES / "networked")


@pytest.fixture
def libraries(workshop: Project, project: Project) -> Tool:
    return _provide("libraries", workshop, project, FIXTURES / "libraries")
