"""docs/getting-started.md, followed step by step."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import REPOSITORY

AUTHOR = {f"GIT_{role}_{part}": "a" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


def test_each_command_prints_what_the_page_shows(project):
    page = (REPOSITORY / "docs/getting-started.md").read_text(encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, **AUTHOR, "PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", "init", "--quiet"], check=True)
    statuses = []
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page):
        if language == "yaml":
            project.write(block.splitlines()[0].removeprefix("# "), block)
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
            done = subprocess.run(command, shell=True, env=environment, capture_output=True, encoding="utf-8")
            printed = (done.stdout + done.stderr).splitlines()
            assert [line for line in shown.splitlines() if line not in printed and line.strip() != "..."] == []
            statuses.append(done.returncode)
    assert statuses == [0, 0, 1, 0, 0, 0, 0, 1]
