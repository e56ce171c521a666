"""Threads, Ctrl-C, forks, missing drivers, and the command."""

import _thread
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import Python, cards, render
from numpy.testing import assert_array_equal

import rayfront
from rayfront import Scene

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs fork, or Vulkan's loader")


def test_other_threads_run_and_ctrl_c_ends_a_render(scene: Scene) -> None:
    expected, ticks = render(scene).rgb, []
    # A shell's background job ignores Ctrl-C, and this render would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def tick_and_interrupt() -> None:
        for _ in range(20):
            time.sleep(0.01)
            ticks.append(time.monotonic())
        _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=tick_and_interrupt).start()
        render(scene, spp=1 << 24, guiding="off")
    assert len(ticks) == 20 and time.monotonic() - ticks[-1] < 2
    assert_array_equal(render(scene).rgb, expected)


def test_an_exception_in_the_progress_function_ends_the_render(scene: Scene) -> None:
    with pytest.raises(ZeroDivisionError):
        render(scene, spp=1 << 24, guiding="off", progress=lambda _: 1 / 0)


def test_threads_may_share_a_scene_or_have_their_own(scene: Scene) -> None:
    expected = [render(scene, seed=seed).rgb for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        images = pool.map(lambda seed: render(scene if seed % 2 else cards(), seed=seed).rgb, range(6))
        assert_array_equal(list(images), expected)


FORKING = """
import os, subprocess, sys, rayfront
from conftest import cards, render, ROOT

def variables_of_a_child():
    return set(subprocess.check_output("env | grep -v ^XDG_RUNTIME_DIR", shell=True).splitlines())

def child():
    if (pid := os.fork()) == 0:
        try:
            rayfront.Scene.load(ROOT / "assets/models/cover.stl")
            print(render(scene).depth[20, 12].round())
        except rayfront.DeviceError as error:
            print(error)
        sys.exit()
    assert os.waitpid(pid, 0)[1] == 0

scene, variables = cards(), variables_of_a_child()
rayfront.Scene.load(ROOT / "assets/models/cover.stl")
child()
render(scene)
child()
assert variables_of_a_child() == variables
"""


@only_linux
def test_a_fork_works_before_the_gpu_is_used_and_is_refused_after(python: Python) -> None:
    result = python("-c", FORKING)
    assert result.returncode == 0, result.stderr
    before, after = result.stdout.splitlines()
    assert before == "4.0" and "spawn" in after


@only_linux
def test_without_an_adapter_the_error_says_what_to_install(python: Python) -> None:
    code = "import rayfront; print(rayfront.adapters()); rayfront.render(rayfront.Scene.demo())"
    result = python("-c", code, VK_ICD_FILENAMES=os.devnull, VK_DRIVER_FILES=os.devnull)
    assert result.stdout == "[]\n"
    assert "NoAdapterError" in result.stderr and "apt install mesa-vulkan-drivers" in result.stderr


def test_the_command_has_its_exit_statuses(python: Python) -> None:
    assert python("-m", "rayfront", "--version").stdout == f"rayfront {rayfront.__version__}\n"
    assert python("-m", "rayfront", "render", "--no-such-flag").returncode == 2
    failed = python("-m", "rayfront", "info", "absent.glb")
    assert failed.returncode == 1 and "error: absent.glb" in failed.stderr
