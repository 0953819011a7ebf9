// SPDX-License-Identifier: MIT
pragma solidity ^0.8.27;

import {TestUSDC} from "./TestUSDC.sol";

/// @notice The pool that takes the other side of every trade.
/// @dev Deposits are held at par rather than as shares, so one wallet's trades never move
/// another's balance, and tests can share a deployment.
contract Vault {
    TestUSDC public immutable usdc;
    address public immutable exchange = msg.sender;

    mapping(address account => uint256) public depositOf;

    event Deposited(address indexed account, uint256 amount);
    event Withdrawn(address indexed account, uint256 amount);

    error ZeroAmount();
    error NotExchange(address caller);
    error InsufficientDeposit(uint256 deposited, uint256 needed);
    error InsufficientLiquidity(uint256 available, uint256 needed);

    constructor(TestUSDC usdc_) {
        usdc = usdc_;
    }

    function deposit(uint256 amount) external {
        require(amount > 0, ZeroAmount());
        depositOf[msg.sender] += amount;
        usdc.transferFrom(msg.sender, address(this), amount);
        emit Deposited(msg.sender, amount);
    }

    function withdraw(uint256 amount) external {
        require(amount > 0, ZeroAmount());
        require(amount <= depositOf[msg.sender], InsufficientDeposit(depositOf[msg.sender], amount));
        depositOf[msg.sender] -= amount;
        _send(msg.sender, amount);
        emit Withdrawn(msg.sender, amount);
    }

    /// @notice Covers a trader's profit.
    function payExchange(uint256 amount) external {
        require(msg.sender == exchange, NotExchange(msg.sender));
        _send(exchange, amount);
    }

    function totalAssets() public view returns (uint256) {
        return usdc.balanceOf(address(this));
    }

    function _send(address to, uint256 amount) private {
        uint256 available = totalAssets();
        require(amount <= available, InsufficientLiquidity(available, amount));
        usdc.transfer(to, amount);
    }
}
