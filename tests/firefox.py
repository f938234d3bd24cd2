"""Headless Firefox, driven over WebDriver BiDi. Playwright cannot drive Firefox's ESR."""

import base64
import io
import itertools
import json
import shutil
import subprocess
from contextlib import contextmanager

from browsing import until
from samples import load
from websockets.sync.client import connect

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    # No background networking.
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


@contextmanager
def firefox(folder):
    """Its profile and its downloads go in `folder`."""
    for name in ("profile", "downloads"):
        (folder / name).mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(folder / "downloads")}
    lines = (f"user_pref({json.dumps(x)}, {json.dumps(y)});\n" for x, y in preferences.items())
    (folder / "profile" / "user.js").write_text("".join(lines))
    line = [PROGRAM, "--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*line, folder / "profile", "about:blank"], **quiet) as process:
        try:
            notice = folder / "profile" / "WebDriverBiDiServer.json"
            port = json.loads(until(lambda: notice.exists() and notice.read_text()))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket, folder / "downloads")
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket, downloads):
        self.socket, self.downloads, self.ids, self.errors = (
            socket,
            downloads,
            itertools.count(),
            [],
        )
        prompts = {"unhandledPromptBehavior": {"default": "accept"}}
        self.send("session.new", capabilities={"alwaysMatch": prompts})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **parameters):
        id = next(self.ids)
        self.socket.send(json.dumps({"id": id, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv(120))).get("id") != id:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        """In a new tab."""
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")
        self.find("body:not([inert])")

    def reload(self):
        self.send("browsingContext.reload", context=self.context, wait="complete")
        self.find("body:not([inert])")

    def run(self, expression):
        target = {"context": self.context}
        answer = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return answer["result"]

    def find(self, selector):
        script = f"document.querySelector({json.dumps(selector)})"
        return {"sharedId": until(lambda: self.run(script).get("sharedId"))}

    def read(self, selector, member):
        return self.run(f"document.querySelector({json.dumps(selector)}).{member}").get("value")

    def click(self, selector, *path):
        """Press at its middle; or drag along a path of offsets from there."""
        origin = {"type": "element", "element": self.find(selector)}
        first, *rest = (
            {"type": "pointerMove", "origin": origin, "x": x, "y": y} for x, y in path or [(0, 0)]
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, *rest, up]}
        self.send("input.performActions", context=self.context, actions=[mouse])

    def give(self, selector, path):
        element, files = self.find(selector), [str(path.resolve())]
        self.send("input.setFiles", context=self.context, element=element, files=files)

    def pixels(self, progress="done"):
        self.find(f"#frame[data-shows={progress}]")
        data = self.read("#after", "toDataURL()").partition(",")[2]
        return load(io.BytesIO(base64.b64decode(data)))[..., :3]

    def download(self, selector, name):
        self.click(selector)
        path = self.downloads / name
        until(lambda: path.exists() and path.stat().st_size)
        return path
