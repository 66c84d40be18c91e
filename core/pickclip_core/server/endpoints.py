"""The toolsets of one listener, each started at its first call."""

import asyncio

import anyio
from anyio.abc import TaskGroup, TaskStatus
from starlette.requests import Request
from starlette.types import ASGIApp

from pickclip_core.access.rate import RateLimit
from pickclip_core.access.scopes import Credential
from pickclip_core.server import body, guard
from pickclip_core.server.activity import Activity
from pickclip_core.server.toolsets import registry
from pickclip_core.server.toolsets.declaration import Context, Toolset
from pickclip_core.server.toolsets.mcp_app import CREDENTIAL, mcp_app


class Endpoints:
    def __init__(self, context: Context, rate: RateLimit, tasks: TaskGroup) -> None:
        self._context = context
        self._rate = rate
        self._tasks = tasks
        self._activity = Activity(context.home, tasks)
        self._mounted: dict[str, ASGIApp] = {}
        self._mounting = asyncio.Lock()

    async def answer(self, name: str, request: Request, credential: Credential) -> ASGIApp:
        """For a caller whom the guard has admitted."""
        request.scope[CREDENTIAL] = credential
        toolset = registry.load(name)
        guard.check_message(request.method, request.headers, toolset.max_body_bytes)
        message = await body.read(request, toolset.max_body_bytes)
        guard.check_rate(self._rate, credential)
        async with self._mounting:
            if name not in self._mounted:
                self._mounted[name] = await self._tasks.start(self._mount, toolset)
        return body.handing_on(message, self._mounted[name])

    async def _mount(self, toolset: Toolset, *, task_status: TaskStatus[ASGIApp]) -> None:
        manager = mcp_app(toolset, self._context, self._activity)
        async with manager.run():
            task_status.started(manager.handle_request)
            await anyio.sleep_forever()
