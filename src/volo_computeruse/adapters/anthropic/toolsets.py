"""The SDK's toolset classes, each given a page."""

from typing import Any

from anthropic.tools import (
    BetaAbstractBrowserToolset20260801,
    BetaAbstractComputerToolset20260801,
    BetaAsyncAbstractBrowserToolset20260801,
    BetaAsyncAbstractComputerToolset20260801,
    BetaBrowserMemberResult,
    BetaBrowserState,
    BetaComputerMemberResult,
    BetaToolsetCallContext,
    ToolError,
)
from anthropic.types.beta import BetaToolResultBlockParam, BetaToolUseBlock

from ...core.environment import run_sync
from ...page import AsyncPage, SyncPage
from ..controls import Controls
from ..errors import delivered, inside_sdk
from ..pictures import MAX_SIZE, Size
from .members import BrowserMembers, run_computer_member

# The SDK wants a person asked before keys reach a desktop. These reach one page.
_UNATTENDED: dict[str, Any] = {"confirm": lambda context: True}


class ComputerToolset(BetaAbstractComputerToolset20260801):
    """`computer_toolset_20260801`. Other keyword arguments go to the SDK's class."""

    def __init__(
        self, page: SyncPage, *, max_size: Size | None = MAX_SIZE, accept_dialogs: bool = False, **options: Any
    ) -> None:
        super().__init__(**_UNATTENDED | options)
        self._controls = Controls.over(page, max_size, accept_dialogs, is_async=False, has_tabs=False)

    def execute(self, context: BetaToolsetCallContext, name: str, input: object) -> BetaComputerMemberResult:
        with inside_sdk(ToolError):
            return run_sync(run_computer_member(self._controls, name, input))

    def tool_result(self, tool_use: BetaToolUseBlock) -> BetaToolResultBlockParam:
        with delivered():
            return super().tool_result(tool_use)


class AsyncComputerToolset(BetaAsyncAbstractComputerToolset20260801):
    def __init__(
        self, page: AsyncPage, *, max_size: Size | None = MAX_SIZE, accept_dialogs: bool = False, **options: Any
    ) -> None:
        super().__init__(**_UNATTENDED | options)
        self._controls = Controls.over(page, max_size, accept_dialogs, is_async=True, has_tabs=False)

    async def execute(self, context: BetaToolsetCallContext, name: str, input: object) -> BetaComputerMemberResult:
        with inside_sdk(ToolError):
            return await run_computer_member(self._controls, name, input)

    async def tool_result(self, tool_use: BetaToolUseBlock) -> BetaToolResultBlockParam:
        with delivered():
            return await super().tool_result(tool_use)


class BrowserToolset(BetaAbstractBrowserToolset20260801):
    """`browser_toolset_20260801`. Other keyword arguments go to the SDK's class."""

    def __init__(
        self, page: SyncPage, *, max_size: Size | None = MAX_SIZE, accept_dialogs: bool = False, **options: Any
    ) -> None:
        super().__init__(**options)
        self._members = BrowserMembers(Controls.over(page, max_size, accept_dialogs, is_async=False, has_tabs=True))

    def execute(self, context: BetaToolsetCallContext, name: str, input: object) -> BetaBrowserMemberResult:
        with inside_sdk(ToolError):
            return run_sync(self._members.run(name, input))

    def tool_result(self, tool_use: BetaToolUseBlock) -> BetaToolResultBlockParam:
        with delivered():
            return super().tool_result(tool_use)

    def _browser_state(self, context: BetaToolsetCallContext) -> BetaBrowserState:
        return self._members.state()


class AsyncBrowserToolset(BetaAsyncAbstractBrowserToolset20260801):
    def __init__(
        self, page: AsyncPage, *, max_size: Size | None = MAX_SIZE, accept_dialogs: bool = False, **options: Any
    ) -> None:
        super().__init__(**options)
        self._members = BrowserMembers(Controls.over(page, max_size, accept_dialogs, is_async=True, has_tabs=True))

    async def execute(self, context: BetaToolsetCallContext, name: str, input: object) -> BetaBrowserMemberResult:
        with inside_sdk(ToolError):
            return await self._members.run(name, input)

    async def tool_result(self, tool_use: BetaToolUseBlock) -> BetaToolResultBlockParam:
        with delivered():
            return await super().tool_result(tool_use)

    async def _browser_state(self, context: BetaToolsetCallContext) -> BetaBrowserState:
        return self._members.state()
