"""Code that must give the same in CPython and in the sandbox. `python snippets.py NAME` prints one result."""

import asyncio
import calendar
import contextvars
import decimal
import getpass
import hashlib
import hmac
import io
import json
import locale
import logging
import mimetypes
import os
import queue
import shutil
import sqlite3
import stat
import subprocess
import tarfile
import tempfile
import threading
import time
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import UTC, date, datetime, timedelta
from email.utils import formatdate
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

# In the hour that New York has twice, and a day in its winter.
TWICE, WINTER = 1730615400, 1704103205


def mode(path):
    return stat.filemode(os.stat(path).st_mode)


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return type(error).__name__


def formats_of_glibc():
    moment = datetime(2024, 3, 5, 7, 8, 9, 10, tzinfo=ZoneInfo("Asia/Kolkata"))
    letters = [f"%{letter}" for letter in "aAbBcCdDeFfgGhHIjklmMnpPrRStTuUVwWxXyYzZ%Qq"]
    flagged = [
        "%-d",
        "%-l",
        "%_m",
        "%0e",
        "%^a",
        "%^B",
        "%#p",
        "%#b",
        "%10Y",
        "%_5d",
        "%8A",
        "%Ey",
        "%Od",
        "%:z",
        "é %",
    ]
    return [moment.strftime(each) for each in ["%Y-%m-%d %l:%M %p", *letters, *flagged]]


def formats_of_odd_values():
    return [
        date(5, 1, 2).strftime("%Y %y %C %F"),
        time.strftime("%z|%Z|%s", time.localtime(WINTER)),
        time.strftime("%z", time.gmtime(WINTER)),
        time.strftime("%z|%Z", (2024, 7, 1, 0, 0, 0, 0, 1, 1)),
        datetime(2024, 1, 1).strftime("%z|%Z|%s"),
        time.strftime(""),
        calendar.month_name[3],
    ]


def local_time():
    names = [time.tzname, time.timezone, time.altzone, time.daylight]
    moments = [[time.localtime(each), time.localtime(each).tm_zone, time.ctime(each)] for each in (TWICE, WINTER)]
    back = [time.mktime(time.localtime(TWICE + shift)) for shift in (-3600, 0)]
    return [names, moments, back, time.mktime((2024, 13, 32, 0, 0, 0, 0, 0, -1)), formatdate(WINTER, localtime=True)]


def local_datetime():
    moment = datetime.fromtimestamp(TWICE + 0.5)
    offset = datetime.now() - datetime.now(UTC).replace(tzinfo=None)
    return [
        [repr(moment), moment.timestamp(), repr(moment.astimezone()), repr(moment.astimezone(UTC))],
        [date.fromtimestamp(WINTER - 36000), date.today() == datetime.now().date(), round(offset / timedelta(hours=1))],
        [datetime(2024, 3, 10, 2, 30).timestamp(), datetime.strptime("EST", "%Z").year],
    ]


def a_zone_that_is_set_later():
    found = []
    for zone in ("Australia/Lord_Howe", "CET-1CEST,M3.5.0,M10.5.0/3", "UTC"):
        os.environ["TZ"] = zone
        time.tzset()
        found.append([time.tzname, time.strftime("%c %Z", time.localtime(WINTER)), datetime.fromtimestamp(TWICE)])
    return found


def time_zones():
    return ["Europe/Kyiv" in available_timezones(), datetime(2024, 7, 1, tzinfo=ZoneInfo("Europe/Paris")).isoformat()]


def log_times():
    record = logging.makeLogRecord({"created": WINTER, "msecs": 0})
    return logging.Formatter("%(asctime)s").format(record)


def processor_time():
    before, clock = time.process_time(), time.perf_counter()
    time.sleep(0.3)
    return [
        0 <= before < 5,
        0 <= time.process_time() - before < 0.2,
        time.perf_counter() - clock >= 0.3,
        time.thread_time() >= 0,
        0 <= os.times().user < 5,
    ]


def hashes():
    derived = [
        hashlib.pbkdf2_hmac(name, b"p" * size, b"salt", 3, length).hex()
        for name, size, length in (("sha1", 1, None), ("sha256", 99, 70), ("sha512", 0, 5))
    ]
    others = [hashlib.new(name, b"a").hexdigest() for name in ("md5", "sha3_256", "blake2b", "SHA256")]
    return [derived, others, hmac.digest(b"k", b"m", "sha256").hex(), attempt(hashlib.pbkdf2_hmac, "sha1", b"", b"", 0)]


def thread_pools():
    started, local = [], threading.local()

    def start(name):
        started.append(name)
        local.name = name

    with ThreadPoolExecutor(1, initializer=start, initargs=["a"]) as pool:
        names = [future.result() for future in as_completed(pool.submit(lambda: local.name) for _ in range(2))]
        failed = type(pool.submit(int, "x").exception()).__name__
    with ThreadPoolExecutor(1, initializer=int, initargs=["x"]) as broken:
        return [started, names, failed, attempt(pool.submit, int), attempt(lambda: broken.submit(int).result())]


def threads_under_asyncio():
    variable = contextvars.ContextVar("variable", default="unset")

    async def answer():
        await asyncio.sleep(0.01)
        return 42

    async def main():
        loop, ready, jobs = asyncio.get_running_loop(), threading.Event(), queue.Queue()
        variable.set("set")
        loop.call_later(0.01, ready.set)
        loop.call_later(0.05, jobs.put, "job")
        return [
            [await asyncio.to_thread(variable.get), await loop.run_in_executor(None, variable.get)],
            await asyncio.to_thread(asyncio.run, answer()),
            await asyncio.to_thread(lambda: asyncio.run_coroutine_threadsafe(answer(), loop).result()),
            [await asyncio.to_thread(ready.wait), await asyncio.to_thread(jobs.get)],
            await asyncio.to_thread(threading.Event().wait, 0.01),
        ]

    return asyncio.run(main())


def modes_of_new_files():
    os.close(os.open("private", os.O_CREAT | os.O_WRONLY, 0o600))
    os.close(os.open("private", os.O_CREAT | os.O_WRONLY, 0o666))
    Path("touched").touch(0o640)
    Path("plain").write_text("")
    os.makedirs("outer/inner", 0o700)
    earlier = os.umask(0o077)
    Path("masked").write_text("")
    os.umask(earlier)
    temporary = [tempfile.mkstemp(dir=".")[1], tempfile.mkdtemp(dir="."), tempfile.mkstemp()[1]]
    return [earlier, *map(mode, ["private", "touched", "plain", "outer", "outer/inner", "masked", *temporary])]


def changing_modes():
    Path("a").write_text("")
    before = [os.access("a", each) for each in (os.F_OK, os.R_OK, os.W_OK, os.X_OK)]
    Path("a").chmod(Path("a").stat().st_mode | stat.S_IXUSR)
    with open("b", "w") as file:
        os.fchmod(file.fileno(), 0o600)
        opened = stat.filemode(os.fstat(file.fileno()).st_mode)
    shutil.copy2("a", "c")
    listed = sorted((entry.name, stat.filemode(entry.stat().st_mode)) for entry in os.scandir())
    return [
        before,
        os.access("a", os.X_OK),
        os.access(".", os.X_OK),
        os.access("gone", os.F_OK),
        opened,
        listed,
        attempt(os.chmod, "gone", 0o600),
        shutil.which("a", path="."),
        shutil.which("b", path="."),
    ]


def archives():
    os.makedirs("tree/deep")
    Path("tree/a.txt").write_text("a")
    Path("tree/run.sh").write_text("")
    os.chmod("tree/run.sh", 0o755)
    with zipfile.ZipFile(shutil.make_archive("z", "zip", "tree")) as zipped:
        in_zip = sorted((each.filename, oct(each.external_attr >> 16)) for each in zipped.infolist())
    with tarfile.open(shutil.make_archive("t", "gztar", "tree")) as tarred:
        in_tar = sorted((each.name, oct(each.mode)) for each in tarred)
    shutil.unpack_archive("t.tar.gz", "out")
    shutil.copytree("tree", "out", dirs_exist_ok=True)
    return [in_zip, in_tar, [mode(path) for path in sorted(Path("out").iterdir())]]


def times_of_files():
    Path("a").write_text("")
    os.utime("a", (WINTER, WINTER + 0.5))
    shutil.copy2("a", "b")
    return [
        os.path.getmtime("b"),
        os.stat("b").st_mtime_ns,
        os.path.samefile("a", "./a"),
        os.path.samefile("a", "b"),
        os.stat("a").st_nlink,
    ]


def errors_of_files():
    os.makedirs("d/e")
    Path("f").write_text("abc")
    tries = [
        (open, "d"),
        (open, "f/g"),
        (open, "f", "x"),
        (os.rmdir, "d"),
        (os.remove, "d"),
        (os.mkdir, "d"),
        (os.listdir, "f"),
        (os.rename, "f", "d"),
        (os.rename, "d", "f"),
        (os.readlink, "f"),
        (open, "a\0"),
        (os.rmdir, "f"),
    ]
    os.truncate("f", 1)
    return [[attempt(*each) for each in tries], Path("f").read_text()]


def descriptors():
    os.mkdir("d")
    descriptor = os.open("d/a", os.O_CREAT | os.O_RDWR | os.O_APPEND)
    os.write(descriptor, b"one")
    os.lseek(descriptor, 0, 0)
    os.write(descriptor, b"two")
    os.fsync(descriptor)
    folder = os.open("d", os.O_RDONLY)
    with open(os.devnull, "w") as null:
        null.write("x")
    return [os.pread(descriptor, 9, 0).decode(), os.stat("a", dir_fd=folder).st_size, os.listdir(folder), os.isatty(1)]


def sqlite_in_general():
    connection = sqlite3.connect("a.db")
    connection.executescript("create table t (a); insert into t values (1), (2); attach ':memory:' as other")
    other = sqlite3.connect(Path("a.db"), factory=type("Own", (sqlite3.Connection,), {}))
    copy = sqlite3.connect("copy.db")
    connection.backup(copy)
    connection.execute("vacuum")
    queries = ["select sum(a) from t", "select json_extract('{\"a\": 1}', '$.a')", "select datetime(0, 'unixepoch')"]
    read_only = sqlite3.connect("file:a.db?mode=ro", uri=True)
    return [
        [copy.execute(query).fetchall() for query in queries],
        [other.execute("select count(*) from t").fetchall(), isinstance(connection, sqlite3.Connection)],
        [attempt(read_only.execute, "delete from t"), attempt(sqlite3.connect, "gone/a.db"), sorted(os.listdir())],
    ]


def sqlite_dates():
    connection = sqlite3.connect(":memory:")
    connection.executescript(
        "create table t (a, b as (date(a))); create index i on t (time(a)); insert into t values ('2024-01-01')"
    )
    expressions = [
        f"datetime({WINTER}, 'unixepoch', 'localtime', '+1 day')",
        "strftime('%H:%M:%f', '2024-07-01 12:00:00.25', 'utc')",
        "julianday('2024-07-01 12:00', 'LocalTime')",
        "date('no date', 'localtime')",
        "length(datetime()) + length(strftime('%Y')) + length(date('now', 'localtime'))",
        "b from t",
    ]
    return [connection.execute(f"select {each}").fetchone() for each in expressions]


def text_and_numbers():
    wrapper = io.TextIOWrapper(io.BytesIO())
    return [
        wrapper.encoding.lower(),
        locale.getpreferredencoding().lower(),
        2**70,
        round(2.675, 2),
        decimal.Decimal(1) / 7,
        "ß".upper(),
        mimetypes.guess_type("a.png"),
        uuid.uuid5(uuid.NAMESPACE_DNS, "a"),
        uuid.uuid1().version,
        uuid.uuid7().version,
    ]


def the_environment():
    os.environ["LOGNAME"] = "someone"
    return [
        getpass.getuser(),
        os.path.expandvars("$LOGNAME"),
        attempt(os.environ.__setitem__, "A", 1),
        os.cpu_count() >= 1,
        list(shutil.get_terminal_size()),
    ]


def a_missing_program():
    os.chdir("..")
    try:
        subprocess.run(["no-such-program"])
    except FileNotFoundError:
        return "not found"


NAMES = [
    *("formats_of_glibc", "formats_of_odd_values", "local_time", "local_datetime", "a_zone_that_is_set_later"),
    *("time_zones", "log_times", "processor_time", "hashes", "thread_pools", "threads_under_asyncio"),
    *("modes_of_new_files", "changing_modes", "archives", "times_of_files", "errors_of_files", "descriptors"),
    *("sqlite_in_general", "sqlite_dates", "text_and_numbers", "the_environment", "a_missing_program"),
]


def run(name):
    os.mkdir(name)
    os.chdir(name)
    return json.loads(json.dumps(globals()[name](), default=str))


if __name__ == "__main__":
    import sys

    print(json.dumps(run(sys.argv[1])))
