"""Runs examples/luanti/play on a display of its own, with the probe mod in its world."""

from __future__ import annotations

import copy
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "examples/luanti"
PLAYER = "player"
# Only something that is stuck takes this long.
DEADLINE_S = 180

SERVER_SETTINGS = """
mg_name = singlenode
static_spawnpoint = 0,0,0
give_initial_stuff = false
time_speed = 0
world_start_time = 12000
enable_damage = false
disable_anticheat = true
anticheat_flags = nodigging,nointeraction,nomovement
dedicated_server_step = 0.03
max_block_generate_distance = 1
tollgate.timeout_s = 180
# So a crash loses all that the player has.
server_map_save_interval = 100000
"""
CLIENT_SETTINGS = """
screen_w = 320
screen_h = 240
fps_max = 15
fps_max_unfocused = 15
viewing_range = 20
enable_shaders = false
enable_clouds = false
enable_sound = false
enable_minimap = false
mouse_sensitivity = 0.001
"""


def until(what: str, condition: Callable[[], T | None], gap_s: float = 0.05) -> T:
    deadline = time.monotonic() + DEADLINE_S
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(gap_s)
    return value


def program(*names: str) -> str:
    found = (shutil.which(name, path=f"{os.environ['PATH']}:/usr/games") for name in names)
    return next(filter(None, found), None) or sys.exit(f"{names[-1]} is not installed")


def free_udp_port() -> int:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def has_ended(pid: int) -> bool:
    return not Path(f"/proc/{pid}").exists()


class Rig:
    def __init__(self, tollgate: str, folder: Path, stack: ExitStack) -> None:
        self.folder = folder
        self.data = folder / "the data"
        self.world = self.data / "world"
        self.economy = "luanti"
        self._stack = stack
        self._client_settings = self.data / "client.conf"
        self._tollgate = tollgate
        self._http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "WAYLAND"))},
            "HOME": str(folder),
            "TOLLGATE": tollgate,
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "LP_NUM_THREADS": "1",
            "LANGUAGE": "en",
        }
        shutil.copytree(HERE / "probe", self.world / "worldmods/probe")
        for name, settings in [("server.conf", SERVER_SETTINGS), ("client.conf", CLIENT_SETTINGS)]:
            (self.data / name).write_text((EXAMPLE / name).read_text() + settings)
        self._start_display()

    def _spawn(self, *command: str, pass_fds: tuple[int, ...] = ()) -> subprocess.Popen[bytes]:
        with (self.folder / f"{Path(command[0]).name}.log").open("ab") as log:
            process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "TERM", *command],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=pass_fds,
            )
        self._stack.callback(process.wait, DEADLINE_S)
        self._stack.callback(process.terminate)
        return process

    def _start_display(self) -> None:
        read, write = os.pipe()
        options = ["-screen", "0", "320x240x24", "-nolisten", "tcp", "-noreset"]
        self._spawn(program("Xvfb"), "-displayfd", str(write), *options, pass_fds=(write,))
        os.close(write)
        with os.fdopen(read) as number:
            self.environment["DISPLAY"] = f":{int(number.readline())}"

    def play(self, *options: str) -> None:
        """Returns once the game server takes orders."""
        self.port = str(free_udp_port())
        self.script = self._spawn(
            str(EXAMPLE / "play"), "--data", str(self.data), "--port", self.port, *options
        )
        self.ask("is_online")

    def with_another_world(self, economy: str, settings: str) -> Rig:
        """For a second game with an economy and a display of its own. Killing it leaves Tollgate running."""
        other = copy.copy(self)
        other.economy, other.world = economy, self.data / economy
        other.environment = {**self.environment, "HOME": str(other.world)}
        other._start_display()
        creation = {"id": economy, "world": economy, "type": "world.created", "at": int(time.time())}
        self.admin("publish", "-", given=json.dumps({**creation, "data": {"clock": "wall"}}))
        self.admin("rules", "publish", str(self.data / "rules.toml"), "--world", economy)
        token = self.admin("keys", "create", economy, "--role", "game", "--world", economy).strip()
        shutil.copytree(self.world / "worldmods", other.world / "worldmods")
        shutil.copy(self.world / "world.mt", other.world)
        settings += f"tollgate.world = {economy}\nsecure.tollgate.token = {token}\n"
        (other.world / "conf").write_text((self.data / "running.conf").read_text() + settings)
        shutil.copy(self.data / "client.conf", other.world)
        other._client_settings = other.world / "client.conf"
        return other

    def start_server(self) -> None:
        self.port = str(free_udp_port())
        options = ["--config", str(self.world / "conf"), "--world", str(self.world), "--logfile", ""]
        self.script = self._spawn(program("luantiserver", "minetestserver"), *options, "--port", self.port)
        self.ask("is_online")

    def start_client(self) -> subprocess.Popen[bytes]:
        where = ["--go", "--address", "127.0.0.1", "--port", self.port, "--name", PLAYER, "--password", ""]
        settings = ["--config", str(self._client_settings), "--logfile", ""]
        client = self._spawn(program("luanti", "minetest"), *settings, *where)

        def has_joined() -> bool:
            assert client.poll() is None, "the client has ended"
            return bool(self.ask("is_online"))

        until("the player has joined", has_joined)
        return client

    def quit_client(self, client: subprocess.Popen[bytes]) -> None:
        """Returns once the engine has saved the player, and would let them in again."""
        client.terminate()
        client.wait(DEADLINE_S)
        until("the player's name is free", lambda: self.ask("is_name_free"))

    def failure_of_a_server(self, settings: Path, world: Path) -> str:
        options = ["--config", str(settings), "--world", str(world), "--logfile", ""]
        command = [program("luantiserver", "minetestserver"), *options]
        server = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=DEADLINE_S
        )
        assert server.returncode != 0
        return server.stderr

    def server_log(self) -> str:
        return (self.data / "logs/server.log").read_text(errors="replace")

    def await_player(self) -> None:
        until("the player has joined", lambda: self.ask("is_online"))

    def pid(self, part: str) -> int:
        return int((self.data / "pids" / part).read_text())

    def end(self, part: str, by: signal.Signals) -> None:
        pid = self.pid(part)
        os.kill(pid, by)
        until(f"the {part} has ended", lambda: has_ended(pid))

    def ask(self, *order: object) -> Any:  # noqa: ANN401
        """Runs one of the probe's orders."""
        answer = self.world / "answer.json"
        draft = self.world / "order.draft"
        draft.write_text(json.dumps(order))
        draft.rename(self.world / "order.json")

        def is_answered() -> bool:
            assert self.script.poll() is None, "play has ended"
            return answer.exists()

        until(f"the probe has answered {order}", is_answered, gap_s=0.01)
        value = json.loads(answer.read_text()).get("value")
        answer.unlink()
        return value

    def xdotool(self, *arguments: str) -> str:
        command = [program("xdotool"), *arguments]
        return subprocess.check_output(command, env=self.environment, text=True, timeout=DEADLINE_S)

    def admin(self, *arguments: str, given: str = "") -> str:
        command = [self._tollgate, *arguments, "--data", str(self.data / "tollgate")]
        return subprocess.check_output(command, input=given, text=True, timeout=DEADLINE_S)

    def change_rules(self, overlay: str) -> None:
        path = self.folder / f"{self.economy}.toml"
        path.write_text(overlay)
        self.admin("rules", "publish", str(path), "--world", self.economy)

    def get(self, path: str) -> str:
        """Reads a route of the world from the gateway, past the mod."""
        env = (self.data / "tollgate/env").read_text()
        settings = dict(re.findall(r"(TOLLGATE_\w+)='?([^'\n]*)", env))
        request = urllib.request.Request(
            f"{settings['TOLLGATE_URL']}/v1/worlds/{self.economy}{path}",
            headers={"Authorization": f"Bearer {settings['TOLLGATE_TOKEN']}"},
        )
        with self._http.open(request, timeout=DEADLINE_S) as response:
            return str(response.read().decode())

    def events(self, types: str) -> list[dict[str, Any]]:
        lines = self.get(f"/feed?from=start&follow=false&type={types}").splitlines()
        return [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]


@contextmanager
def rigged(tollgate: str) -> Iterator[Rig]:
    """Stops all that was started, and after a failure prints how each log ends."""
    with tempfile.TemporaryDirectory(prefix="luanti-") as name, ExitStack() as stack:
        folder = Path(name)
        # Under root, Postgres runs as another user.
        folder.chmod(0o755)
        try:
            yield Rig(str(Path(tollgate).resolve()), folder, stack)
        except BaseException:
            for log in [*folder.glob("*.log"), *folder.glob("*/logs/*.log")]:
                lines = log.read_text(errors="replace").splitlines()[-25:]
                print(f"--- {log.name}", *lines, sep="\n", file=sys.stderr)
            raise
