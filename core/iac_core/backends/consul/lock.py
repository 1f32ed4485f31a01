"""A consul state is locked by a session, which ends soon after its run stops renewing it."""

import threading
import time
from contextlib import suppress

from msgspec.structs import replace

from iac_core.backends.consul.agent import Agent, KvOperation
from iac_core.backends.locks import LockInfo

LOCK_DELAY_SECONDS = 5
"""Consul gives nobody a lock for this long after the session that held it has ended."""
RENEWAL_SECONDS = 5.0
_POLL_SECONDS = 0.25
_LOCK_FLAGS = 0x2DDCCBC058A50C18
"""Consul's own client takes a key for a lock only if it has these flags."""


class SessionLock:
    """The lock's ID is that of the session which first took it."""

    def __init__(self, agent: Agent, state_key: str) -> None:
        self._agent = agent
        self._key = f"{state_key.rstrip('/')}/.lock"
        self._info_key = f"{self._key}info"
        self._held: LockInfo | None = None
        self._session = ""
        self._released = threading.Event()
        self._changing = threading.Lock()

    def condition(self) -> KvOperation:
        """A transaction with this operation fails unless this run holds the lock."""
        return KvOperation("check-session", self._key, session=self._session)

    def take(self, info: LockInfo) -> LockInfo | None:
        if not self._acquire(info):
            return None
        self._held, self._released = replace(info, id=self._session), threading.Event()
        threading.Thread(target=self._keep_renewing, args=[self._released], daemon=True).start()
        return self._held

    def _acquire(self, info: LockInfo, *conditions: KvOperation) -> bool:
        delay = f"{LOCK_DELAY_SECONDS}s"
        session = self._agent.create_session({"Name": "iac-tui", "TTL": "15s", "LockDelay": delay})
        named = replace(info, id=session).encode()
        deadline = time.monotonic() + LOCK_DELAY_SECONDS + 1
        while (
            self._agent.transact(
                *conditions,
                KvOperation("lock", self._key, session=session, flags=_LOCK_FLAGS),
                KvOperation("set", self._info_key, named),
            )
            is None
        ):
            # A lock that nobody holds is only waiting for its delay to pass.
            if self._agent.get(self._key).session or time.monotonic() > deadline:
                self._agent.destroy_session(session)
                return False
            time.sleep(_POLL_SECONDS)
        self._session = session
        return True

    def _keep_renewing(self, released: threading.Event) -> None:
        while not released.wait(RENEWAL_SECONDS):
            # The next write finds out whether the lock has lasted.
            with suppress(OSError):
                if not self._agent.renew_session(self._session):
                    self.holder()

    def holder(self) -> LockInfo | None:
        """A run whose session expired in an outage locks again, if nobody came between."""
        with self._changing:
            session = self._agent.get(self._key).session
            if self._held and session == self._session:
                return self._held
            named = self._agent.get(self._info_key)
            info = LockInfo.decode(named.value or b"")
            # Releasing a lock by force removes the holder's name, and expiry does not.
            if self._held and not session and info.id == self._session:
                unchanged = KvOperation("check-index", self._info_key, index=named.modify_index)
                return self._held if self._acquire(self._held, unchanged) else None
            return replace(info, id=session) if session else None

    def release(self, id: str) -> None:
        with self._changing:
            if self._held and self._held.id == id:
                id, self._held = self._session, None
                self._released.set()
            # A key that is deleted before its session ends is not subject to the delay.
            self._agent.transact(
                KvOperation("check-session", self._key, session=id),
                KvOperation("delete", self._info_key),
                KvOperation("delete", self._key),
            )
            self._agent.destroy_session(id)
