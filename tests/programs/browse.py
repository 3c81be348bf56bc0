#!/usr/bin/env python3
"""browse.py PAGE: uses a page in headless Chromium as a person would.

Each line of standard input is a step, in shell words; see the methods of User. A place in an
element is given in parts of its width and height. Steps that read print one line each. It fails
if the page logs anything, throws, opens a dialog or asks for anything but itself.
"""

import base64
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe""".split()
FAULTS = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
          "Page.javascriptDialogOpening")


class Browser:
    """One tab, over the DevTools pipe."""

    def __init__(self, profile: str) -> None:
        chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
        flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", chromium, *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.number = b"", 0
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            self.unread += self.process.stdout.read(1 << 20) or sys.exit("chromium has ended")
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") in FAULTS:
            sys.exit(f"the page is faulty: {message}")
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.number += 1
        request = {"id": self.number, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.number:
            pass
        return message["result"] if "result" in message else sys.exit(f"{method}: {message}")

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            sys.exit(f"{script}: {reply['result']}")
        return reply["result"].get("value")

    def close(self) -> None:
        """Chromium ends when its pipe is closed."""
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait()


class User:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.opened: set[str] = set()
        for domain in ("Runtime", "Log", "Page", "Network"):
            browser.call(f"{domain}.enable")
        self.window("1280", "900")

    def do(self, name: str, *arguments: str) -> None:
        getattr(self, name)(*arguments)
        self.browser.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        for event in self.browser.events:
            url = event["params"].get("request", {}).get("url", "data:")
            if url not in self.opened and not url.startswith("data:"):
                sys.exit(f"the page asked for {url}")

    def _on(self, selector: str, script: str) -> Any:
        return self.browser.evaluate(
            f"(node => {script})(document.querySelector({json.dumps(selector)}))")

    def _mouse(self, kind: str, selector: str, x: str, y: str, **more: Any) -> None:
        box = self._on(selector, "(node.scrollIntoView({block: 'center'}), "
                                 "node.getBoundingClientRect().toJSON())")
        self.browser.call("Input.dispatchMouseEvent", type=f"mouse{kind}", **more,
                          x=box["x"] + float(x) * box["width"],
                          y=box["y"] + float(y) * box["height"])

    def open(self, page: str) -> None:
        url = Path(page).resolve().as_uri()
        self.opened.add(url)
        self.browser.call("Page.navigate", url=url)
        while self.browser.evaluate("location.href + document.readyState") != url + "complete":
            pass

    def window(self, width: str, height: str) -> None:
        self.browser.call("Emulation.setDeviceMetricsOverride", width=int(width),
                          height=int(height), deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme: str) -> None:
        self.browser.call("Emulation.setEmulatedMedia",
                          features=[{"name": "prefers-color-scheme", "value": scheme}])

    def point(self, selector: str, x: str, y: str) -> None:
        self._mouse("Moved", selector, x, y)

    def drag(self, selector: str, x: str, y: str, to_x: str, to_y: str) -> None:
        self._mouse("Pressed", selector, x, y, button="left", clickCount=1)
        self._mouse("Moved", selector, to_x, to_y, button="left")
        self._mouse("Released", selector, to_x, to_y, button="left", clickCount=1)

    def click(self, selector: str) -> None:
        self.drag(selector, *["0.5"] * 4)

    def press(self, selector: str, *keys: str) -> None:
        self._on(selector, "node.focus()")
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            self.browser.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text)
            self.browser.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def choose(self, selector: str, start: str) -> None:
        self._on(selector, f"""(node.value = [...node.options].find(option =>
            option.text.startsWith({json.dumps(start)})).value,
            node.dispatchEvent(new Event('change')))""")

    def read(self, selector: str) -> None:
        """The text of all that match and are shown, with bars between."""
        print(self.browser.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(node => node.checkVisibility())
            .map(node => node.innerText.trim().replace(/\\s+/g, ' ')).join('|')"""))

    def ask(self, script: str) -> None:
        print(json.dumps(self.browser.evaluate(script)))

    def colour(self, selector: str, x: str, y: str) -> None:
        """Of a canvas, read from a copy, as Chromium warns of reading one often."""
        pixel = self._on(selector, f"""{{
            const pen = new OffscreenCanvas(1, 1).getContext('2d');
            pen.drawImage(node, -Math.round({x} * node.width), -Math.round({y} * node.height));
            return [...pen.getImageData(0, 0, 1, 1).data]; }}""")
        print("#" + bytes(pixel[:3]).hex())

    def photograph(self, file: str, selector: str = "") -> None:
        """The window, or the whole of an element."""
        whole = selector and {"captureBeyondViewport": True, "clip": self._on(selector, """(box =>
            ({x: box.x + scrollX, y: box.y + scrollY, width: box.width, height: box.height,
              scale: 1}))(node.getBoundingClientRect())""")}
        picture = self.browser.call("Page.captureScreenshot", **(whole or {}))
        Path(file).write_bytes(base64.b64decode(picture["data"]))


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            user = User(browser)
            user.do("open", sys.argv[1])
            for step in filter(None, map(shlex.split, sys.stdin)):
                user.do(*step)
        finally:
            browser.close()


if __name__ == "__main__":
    main()
