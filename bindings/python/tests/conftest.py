"""Each test works in an empty folder, against the installed wheel."""

import os
import platform
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from distributed import Client, LocalCluster

CHECKOUT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def checkout():
    return CHECKOUT


@pytest.fixture
def native():
    """Runs the command line that Cargo built."""
    program = os.environ.get("BRAKEBENCH_PROGRAM", CHECKOUT / "target/debug/brakebench")
    return lambda *words: subprocess.run(
        [program, *words], capture_output=True, text=True, check=False
    )


@pytest.fixture
def manual():
    """The code blocks of one language in a page of the manual."""

    def blocks(page, language):
        parts = (CHECKOUT / "docs" / page).read_text().split(f"```{language}\n")
        return [part.split("```")[0] for part in parts[1:]]

    return blocks


@pytest.fixture
def library(manual):
    """The manual's smallest ABS, as a C library."""
    Path("abs.c").write_text(manual("own-controller.md", "c")[0])
    include = f"-I{CHECKOUT}/harness/starter"
    flags = ["-shared", "-fPIC", "-ffp-contract=off"]
    subprocess.run(["cc", *flags, include, "abs.c", "-o", "abs.so", "-lm"], check=True)
    return Path("abs.so")


@pytest.fixture
def fmu():
    """An FMU that half shuts an inlet, which only the map beside it says."""
    source = CHECKOUT / "harness/tests/foreign/probe_fmu.c"
    macros = ["-DVERSION=3", "-DINIT=", "-DSTEP=v[1][0] = 0.5"]
    subprocess.run(["cc", "-shared", "-fPIC", *macros, source, "-o", "probe.so"], check=True)
    with ZipFile("probe.fmu", "w") as archive:
        archive.write("probe.so", f"binaries/{platform.machine()}-linux/probe.so")
        archive.writestr(
            "modelDescription.xml",
            "<fmiModelDescription fmiVersion='3.0' modelName='probe' instantiationToken='{token}'>"
            "<CoSimulation modelIdentifier='probe'/><ModelVariables>"
            "<Float64 name='wheel_speed_fl_mps' valueReference='0' causality='input'/>"
            "<Float64 name='opening' valueReference='1' causality='output'/>"
            "</ModelVariables></fmiModelDescription>",
        )
    Path("probe.map.toml").write_text('[outputs]\nopening = "inlet_fl"')
    return Path("probe.fmu")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """A Dask cluster whose workers cannot see the test's files."""
    elsewhere = tmp_path_factory.mktemp("workers")
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
        local_directory=elsewhere,
    )
    with cluster, Client(cluster) as client:
        client.run(os.chdir, elsewhere)
        yield client
