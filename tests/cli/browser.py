"""Headless Chromium, driven through the DevTools protocol over a pair of pipes."""

import fcntl
import json
import os
import select
import shutil
import subprocess
from pathlib import Path

TIMEOUT = 60  # seconds; it only ends a hang
FLAGS = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-background-networking --no-first-run"


def find_browser():
    """A snap is passed over, since it cannot read the tests' folders."""
    found = filter(None, map(shutil.which, ["chromium", "google-chrome"]))
    return next((program for program in found if not program.startswith("/snap/")), None)


class Browser:
    def __init__(self, program, profile):
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()

        def connect():
            # Chromium reads descriptor 3 and writes 4. Either may be in use for the other pipe.
            for number, end in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, replies)], 3):
                os.dup2(end, number)

        call = [program, *FLAGS.split(), "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(call, preexec_fn=connect, close_fds=False, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(replies)
        self.unread, self.events, self.count, self.tab = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.tab = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        os.close(self.commands)  # at which it quits
        self.process.wait(TIMEOUT)
        os.close(self.replies)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], TIMEOUT)[0], "the browser does not answer"
            more = os.read(self.replies, 1 << 20)
            assert more, "the browser has quit"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.tab}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, file, width=1280):
        self.events, self.url = [], Path(file).resolve().as_uri()
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Page.navigate", url=self.url)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()

    def settle(self):
        """Waits for the charts to take their widths."""
        self.run("(async () => { for (const _ of [1, 2, 3, 4]) await new Promise(requestAnimationFrame) })()")

    def run(self, script):
        """Fails too if the page has had an error, or has asked for anything but itself."""
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        assert self.seen("Runtime.exceptionThrown", "Log.entryAdded") == []
        assert {event["request"]["url"] for event in self.seen("Network.requestWillBeSent")} <= {self.url}
        return reply["result"].get("value")

    def each(self, selector, expression):
        """The expression's value for each element `e`."""
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def cells(self, selector):
        return self.each(f"{selector} tbody tr", "[...e.cells].map((cell) => cell.firstChild?.textContent ?? '')")

    def click(self, selector, text):
        assert any(self.each(selector, f"e.textContent === {json.dumps(text)} && (e.click(), true)"))
