"""A proxy on loopback that makes a local server as slow to reach as a cloud."""

import asyncio
import contextlib
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def far_away(url: str, delay: float = 0.1) -> Iterator[str]:
    """Yields another URL for the server at `url`, where each request takes `delay` longer."""
    loop = asyncio.new_event_loop()

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, wait: float) -> None:
        with contextlib.suppress(OSError):
            while data := await source.read(1 << 16):
                loop.call_later(wait, lambda data=data: sink.is_closing() or sink.write(data))
        loop.call_later(wait + 0.01, sink.close)

    async def serve(asks: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        answers, server = await asyncio.open_connection("127.0.0.1", int(url.rsplit(":", 1)[1]))
        await asyncio.gather(carry(asks, server, delay), carry(answers, client, 0))

    async def settle() -> None:
        listener.close()
        if open_ones := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(open_ones, timeout=2)

    listener = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    finally:
        asyncio.run_coroutine_threadsafe(settle(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
