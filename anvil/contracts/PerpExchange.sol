// SPDX-License-Identifier: MIT
pragma solidity ^0.8.27;

import {PriceOracle} from "./PriceOracle.sol";
import {TestUSDC} from "./TestUSDC.sol";
import {Vault} from "./Vault.sol";

/// @notice ETH-USD perpetuals, filled at the oracle's price against the vault. A demo: there is no
/// funding and no cap on open interest.
/// @dev Amounts are USDC (6 decimals) and prices USD (8 decimals). A trader has at most one long and
/// one short; opening again adds to it.
contract PerpExchange {
    struct Position {
        uint256 size;
        uint256 collateral;
        uint256 entryPrice;
    }

    struct LimitOrder {
        uint256 id;
        address trader;
        bool isLong;
        uint256 collateral;
        uint256 leverage;
        uint256 limitPrice;
    }

    uint256 public constant MAX_LEVERAGE = 20;
    uint256 public constant FEE_BPS = 10;
    uint256 public constant MAINTENANCE_MARGIN_BPS = 100;
    uint256 private constant BPS = 10_000;

    TestUSDC public immutable usdc;
    PriceOracle public immutable oracle;
    Vault public immutable vault;

    uint256 public lastOrderId;
    mapping(uint256 id => LimitOrder) public limitOrders;
    mapping(address trader => uint256[]) private _openOrderIds;
    mapping(address trader => mapping(bool isLong => Position)) private _positions;

    event PositionOpened(
        address indexed trader, bool isLong, uint256 size, uint256 price, uint256 collateral, uint256 fee
    );
    event PositionClosed(
        address indexed trader, bool isLong, uint256 size, uint256 price, int256 pnl, uint256 fee, uint256 payout
    );
    event PositionLiquidated(address indexed trader, bool isLong, uint256 size, uint256 price, uint256 collateral);
    event LimitOrderPlaced(
        uint256 indexed id,
        address indexed trader,
        bool isLong,
        uint256 collateral,
        uint256 leverage,
        uint256 limitPrice
    );
    event LimitOrderExecuted(uint256 indexed id, address indexed trader, uint256 price);
    event LimitOrderCancelled(uint256 indexed id, address indexed trader);

    error ZeroAmount();
    error InvalidLeverage(uint256 leverage, uint256 maxLeverage);
    error SlippageExceeded(uint256 price, uint256 acceptablePrice);
    error NoPosition();
    error NotLiquidatable(uint256 price, uint256 liquidationPrice);
    error UnknownOrder(uint256 id);
    error NotYourOrder(uint256 id);
    error LimitNotReached(uint256 price, uint256 limitPrice);

    constructor(TestUSDC usdc_, PriceOracle oracle_) {
        usdc = usdc_;
        oracle = oracle_;
        vault = new Vault(usdc_);
    }

    // Market orders

    /// @param collateral Taken from the caller in full. The fee comes out of it.
    /// @param acceptablePrice The highest price for a long, the lowest for a short.
    function openPosition(bool isLong, uint256 collateral, uint256 leverage, uint256 acceptablePrice) external {
        uint256 price = oracle.price();
        require(_isAcceptable(isLong, price, acceptablePrice), SlippageExceeded(price, acceptablePrice));
        _takeCollateral(collateral, leverage);
        _increase(msg.sender, isLong, collateral, leverage, price);
    }

    /// @param acceptablePrice The lowest price for a long, the highest for a short.
    function closePosition(bool isLong, uint256 acceptablePrice) external {
        uint256 price = oracle.price();
        require(_isAcceptable(!isLong, price, acceptablePrice), SlippageExceeded(price, acceptablePrice));

        int256 pnl = unrealizedPnl(msg.sender, isLong);
        Position memory position = _remove(msg.sender, isLong);
        uint256 fee = tradeFee(position.size);
        int256 equity = int256(position.collateral) + pnl - int256(fee);
        uint256 payout = equity > 0 ? uint256(equity) : 0;

        if (payout > position.collateral) vault.payExchange(payout - position.collateral);
        else usdc.transfer(address(vault), position.collateral - payout);
        usdc.transfer(msg.sender, payout);
        emit PositionClosed(msg.sender, isLong, position.size, price, pnl, fee, payout);
    }

    /// @notice Anyone may call this once the price reaches the liquidation price. The vault keeps the collateral.
    function liquidate(address trader, bool isLong) external {
        uint256 price = oracle.price();
        uint256 threshold = liquidationPrice(trader, isLong);
        Position memory position = _remove(trader, isLong);
        require(isLong ? price <= threshold : price >= threshold, NotLiquidatable(price, threshold));
        usdc.transfer(address(vault), position.collateral);
        emit PositionLiquidated(trader, isLong, position.size, price, position.collateral);
    }

    // Limit orders

    /// @notice Holds the collateral until a keeper executes the order or the trader cancels it.
    function placeLimitOrder(bool isLong, uint256 collateral, uint256 leverage, uint256 limitPrice)
        external
        returns (uint256 id)
    {
        require(limitPrice > 0, ZeroAmount());
        _takeCollateral(collateral, leverage);
        id = ++lastOrderId;
        limitOrders[id] = LimitOrder(id, msg.sender, isLong, collateral, leverage, limitPrice);
        _openOrderIds[msg.sender].push(id);
        emit LimitOrderPlaced(id, msg.sender, isLong, collateral, leverage, limitPrice);
    }

    /// @notice Anyone may act as the keeper. The order fills at the oracle's price.
    function executeLimitOrder(uint256 id) external {
        LimitOrder memory order = _removeOrder(id);
        uint256 price = oracle.price();
        require(_isAcceptable(order.isLong, price, order.limitPrice), LimitNotReached(price, order.limitPrice));
        _increase(order.trader, order.isLong, order.collateral, order.leverage, price);
        emit LimitOrderExecuted(id, order.trader, price);
    }

    function cancelLimitOrder(uint256 id) external {
        LimitOrder memory order = _removeOrder(id);
        require(order.trader == msg.sender, NotYourOrder(id));
        usdc.transfer(msg.sender, order.collateral);
        emit LimitOrderCancelled(id, msg.sender);
    }

    // Views. Those of a position give zeros when there is none.

    function getPosition(address trader, bool isLong) external view returns (Position memory) {
        return _positions[trader][isLong];
    }

    function limitOrdersOf(address trader) external view returns (LimitOrder[] memory orders) {
        uint256[] storage ids = _openOrderIds[trader];
        orders = new LimitOrder[](ids.length);
        for (uint256 i; i < ids.length; ++i) {
            orders[i] = limitOrders[ids[i]];
        }
    }

    /// @notice Charged on opening, and again on closing.
    function tradeFee(uint256 size) public pure returns (uint256) {
        return size * FEE_BPS / BPS;
    }

    /// @notice Profit at the oracle's price, before the closing fee.
    function unrealizedPnl(address trader, bool isLong) public view returns (int256) {
        Position memory position = _positions[trader][isLong];
        if (position.size == 0) return 0;
        int256 entryPrice = int256(position.entryPrice);
        int256 longPnl = int256(position.size) * (int256(oracle.price()) - entryPrice) / entryPrice;
        return isLong ? longPnl : -longPnl;
    }

    /// @notice The price at which losses leave only the maintenance margin.
    function liquidationPrice(address trader, bool isLong) public view returns (uint256) {
        return _liquidationPrice(isLong, _positions[trader][isLong]);
    }

    /// @notice What a new position would be if it were opened at the oracle's price.
    function quoteOpen(bool isLong, uint256 collateral, uint256 leverage)
        external
        view
        returns (uint256 size, uint256 fee, uint256 liquidatesAt)
    {
        size = collateral * leverage;
        fee = tradeFee(size);
        liquidatesAt = _liquidationPrice(isLong, Position(size, collateral - fee, oracle.price()));
    }

    // Internals

    function _takeCollateral(uint256 collateral, uint256 leverage) private {
        require(collateral > 0, ZeroAmount());
        require(leverage >= 1 && leverage <= MAX_LEVERAGE, InvalidLeverage(leverage, MAX_LEVERAGE));
        usdc.transferFrom(msg.sender, address(this), collateral);
    }

    function _increase(address trader, bool isLong, uint256 collateral, uint256 leverage, uint256 price) private {
        uint256 size = collateral * leverage;
        uint256 fee = tradeFee(size);
        Position storage position = _positions[trader][isLong];

        // Sizes are in USD, so the harmonic mean is the entry price that keeps the PnL so far.
        position.entryPrice = position.size == 0
            ? price
            : (position.size + size) * position.entryPrice * price / (position.size * price + size * position.entryPrice);
        position.size += size;
        position.collateral += collateral - fee;

        usdc.transfer(address(vault), fee);
        emit PositionOpened(trader, isLong, size, price, collateral, fee);
    }

    function _remove(address trader, bool isLong) private returns (Position memory position) {
        position = _positions[trader][isLong];
        require(position.size > 0, NoPosition());
        delete _positions[trader][isLong];
    }

    function _removeOrder(uint256 id) private returns (LimitOrder memory order) {
        order = limitOrders[id];
        require(order.trader != address(0), UnknownOrder(id));
        delete limitOrders[id];

        uint256[] storage ids = _openOrderIds[order.trader];
        uint256 index;
        while (ids[index] != id) ++index;
        ids[index] = ids[ids.length - 1];
        ids.pop();
    }

    function _liquidationPrice(bool isLong, Position memory position) private pure returns (uint256) {
        if (position.size == 0) return 0;
        uint256 cushion = position.collateral - position.size * MAINTENANCE_MARGIN_BPS / BPS;
        uint256 move = position.entryPrice * cushion / position.size;
        return isLong ? position.entryPrice - move : position.entryPrice + move;
    }

    function _isAcceptable(bool isBuy, uint256 price, uint256 limit) private pure returns (bool) {
        return isBuy ? price <= limit : price >= limit;
    }
}
