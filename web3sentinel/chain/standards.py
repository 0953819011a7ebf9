"""What is known with no ABI file: the token standards, Permit2, multicalls and the common routers."""

_ERC20 = """
name() returns (string)
symbol() returns (string)
decimals() returns (uint8)
totalSupply() returns (uint256)
balanceOf(address owner) returns (uint256)
allowance(address owner, address spender) returns (uint256)
approve(address spender, uint256 amount)
increaseAllowance(address spender, uint256 amount)
decreaseAllowance(address spender, uint256 amount)
transfer(address to, uint256 amount)
transferFrom(address from, address to, uint256 amount)
permit(address owner, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
event Transfer(address indexed from, address indexed to, uint256 value)
event Approval(address indexed owner, address indexed spender, uint256 value)
error ERC20InsufficientBalance(address sender, uint256 balance, uint256 needed)
error ERC20InsufficientAllowance(address spender, uint256 allowance, uint256 needed)
error SafeERC20FailedOperation(address token)
"""

_WRAPPERS_AND_VAULTS = """
deposit()
deposit(uint256 amount)
withdraw(uint256 amount)
deposit(uint256 assets, address receiver)
withdraw(uint256 assets, address receiver, address owner)
redeem(uint256 shares, address receiver, address owner)
event Deposit(address indexed owner, uint256 amount)
event Withdrawal(address indexed owner, uint256 amount)
event Deposit(address indexed sender, address indexed owner, uint256 assets, uint256 shares)
event Withdraw(address indexed sender, address indexed receiver, address indexed owner, uint256 assets,
    uint256 shares)
"""

_COLLECTIBLES = """
ownerOf(uint256 tokenId) returns (address)
setApprovalForAll(address operator, bool approved)
safeTransferFrom(address from, address to, uint256 tokenId)
safeTransferFrom(address from, address to, uint256 tokenId, bytes data)
safeTransferFrom(address from, address to, uint256 id, uint256 amount, bytes data)
safeBatchTransferFrom(address from, address to, uint256[] ids, uint256[] amounts, bytes data)
event Transfer(address indexed from, address indexed to, uint256 indexed tokenId)
event Approval(address indexed owner, address indexed approved, uint256 indexed tokenId)
event ApprovalForAll(address indexed owner, address indexed operator, bool approved)
event TransferSingle(address indexed operator, address indexed from, address indexed to, uint256 id,
    uint256 value)
event TransferBatch(address indexed operator, address indexed from, address indexed to, uint256[] ids,
    uint256[] values)
error ERC721NonexistentToken(uint256 tokenId)
error ERC721InsufficientApproval(address operator, uint256 tokenId)
"""

_PERMIT2 = """
approve(address token, address spender, uint160 amount, uint48 expiration)
error AllowanceExpired(uint256 deadline)
error InsufficientAllowance(uint256 amount)
error SignatureExpired(uint256 signatureDeadline)
"""

_MULTICALLS = """
multicall(bytes[] data)
multicall(uint256 deadline, bytes[] data)
multicall(bytes32 previousBlockhash, bytes[] data)
aggregate((address target, bytes callData)[] calls)
tryAggregate(bool requireSuccess, (address target, bytes callData)[] calls)
aggregate3((address target, bool allowFailure, bytes callData)[] calls)
aggregate3Value((address target, bool allowFailure, uint256 value, bytes callData)[] calls)
"""

_V2_ROUTE = "address[] path, address to, uint256 deadline"
_V2_ETH_LIMITS = "uint256 amountTokenMin, uint256 amountETHMin, address to, uint256 deadline"
_V2_LIMITS = "uint256 amountAMin, uint256 amountBMin, address to, uint256 deadline"
_UNISWAP_V2 = f"""
swapTokensForExactTokens(uint256 amountOut, uint256 amountInMax, {_V2_ROUTE})
swapTokensForExactETH(uint256 amountOut, uint256 amountInMax, {_V2_ROUTE})
swapETHForExactTokens(uint256 amountOut, {_V2_ROUTE})
addLiquidity(address tokenA, address tokenB, uint256 amountADesired, uint256 amountBDesired, {_V2_LIMITS})
addLiquidityETH(address token, uint256 amountTokenDesired, {_V2_ETH_LIMITS})
removeLiquidity(address tokenA, address tokenB, uint256 liquidity, {_V2_LIMITS})
removeLiquidityETH(address token, uint256 liquidity, {_V2_ETH_LIMITS})
getAmountsOut(uint256 amountIn, address[] path) returns (uint256[])
event Sync(uint112 reserve0, uint112 reserve1)
event Swap(address indexed sender, uint256 amount0In, uint256 amount1In, uint256 amount0Out,
    uint256 amount1Out, address indexed to)
""" + "".join(
    f"""
swapExactTokensForTokens{variant}(uint256 amountIn, uint256 amountOutMin, {_V2_ROUTE})
swapExactTokensForETH{variant}(uint256 amountIn, uint256 amountOutMin, {_V2_ROUTE})
swapExactETHForTokens{variant}(uint256 amountOutMin, {_V2_ROUTE})
"""
    for variant in ("", "SupportingFeeOnTransferTokens")
)

_V3_POOL = "address tokenIn, address tokenOut, uint24 fee"
_V3_IN = "uint256 amountIn, uint256 amountOutMinimum"
_V3_OUT = "uint256 amountOut, uint256 amountInMaximum"
_UNISWAP_V3 = """
unwrapWETH9(uint256 amountMinimum, address recipient)
refundETH()
execute(bytes commands, bytes[] inputs)
execute(bytes commands, bytes[] inputs, uint256 deadline)
event Swap(address indexed sender, address indexed recipient, int256 amount0, int256 amount1,
    uint160 sqrtPriceX96, uint128 liquidity, int24 tick)
""" + "".join(
    f"""
exactInputSingle(({_V3_POOL}, {delivery}, {_V3_IN}, uint160 sqrtPriceLimitX96) params)
exactOutputSingle(({_V3_POOL}, {delivery}, {_V3_OUT}, uint160 sqrtPriceLimitX96) params)
exactInput((bytes path, {delivery}, {_V3_IN}) params)
exactOutput((bytes path, {delivery}, {_V3_OUT}) params)
"""
    for delivery in ("address recipient, uint256 deadline", "address recipient")
)

_AAVE = """
supply(address asset, uint256 amount, address onBehalfOf, uint16 referralCode)
withdraw(address asset, uint256 amount, address to)
borrow(address asset, uint256 amount, uint256 interestRateMode, uint16 referralCode, address onBehalfOf)
repay(address asset, uint256 amount, uint256 interestRateMode, address onBehalfOf)
"""

_CHAINLINK = """
latestAnswer() returns (int256)
latestRoundData() returns (uint80 roundId, int256 answer, uint256 startedAt, uint256 updatedAt,
    uint80 answeredInRound)
"""

_COMMON_ERRORS = """
error Error(string reason)
error Panic(uint256 code)
error OwnableUnauthorizedAccount(address account)
error AccessControlUnauthorizedAccount(address account, bytes32 neededRole)
error EnforcedPause()
error ReentrancyGuardReentrantCall()
"""

_GROUPS = (
    *(_ERC20, _WRAPPERS_AND_VAULTS, _COLLECTIBLES, _PERMIT2, _MULTICALLS),
    *(_UNISWAP_V2, _UNISWAP_V3, _AAVE, _CHAINLINK, _COMMON_ERRORS),
)
SIGNATURES = [line for group in _GROUPS for line in group.replace("\n    ", " ").splitlines() if line]

ROUTER_COMMANDS = {
    0x00: f"v3SwapExactIn(address recipient, {_V3_IN}, bytes path)",
    0x01: f"v3SwapExactOut(address recipient, {_V3_OUT}, bytes path)",
    0x04: "sweep(address token, address recipient, uint256 amountMin)",
    0x06: "payPortion(address token, address recipient, uint256 bips)",
    0x08: f"v2SwapExactIn(address recipient, {_V3_IN}, address[] path)",
    0x09: f"v2SwapExactOut(address recipient, {_V3_OUT}, address[] path)",
    0x0A: "permit2Permit()",
    0x0B: "wrapEth(address recipient, uint256 amount)",
    0x0C: "unwrapWeth(address recipient, uint256 amountMin)",
    0x10: "v4Swap()",
}
"""The inputs of the Universal Router's `execute`, as far as we read them."""

_OP_STACK_WETH = "0x4200000000000000000000000000000000000006"
TOKENS = {
    1: {
        "usdc": "0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48",
        "usdt": "0xdac17f958d2ee523a2206206994597c13d831ec7",
        "dai": "0x6b175474e89094c44da98b954eedeac495271d0f",
        "weth": "0xc02aaa39b223fe8d0a0e5c4f27ead9083c756cc2",
    },
    10: {"usdc": "0x0b2c639c533813f4aa9d7837caf62653d097ff85", "weth": _OP_STACK_WETH},
    137: {
        "usdc": "0x3c499c542cef5e3811e1192ce70d8cc03d5c3359",
        "weth": "0x7ceb23fd6bc0add59e62ac25578270cff1b9f619",
    },
    8453: {"usdc": "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", "weth": _OP_STACK_WETH},
    42161: {
        "usdc": "0xaf88d065e77c8cc2239327c5edb3a432268e5831",
        "weth": "0x82af49447d8a07e3bd95bd0d56f35241523fbab1",
    },
}
"""By chain id, so that a fork can be funded with no address at hand."""
