// SPDX-License-Identifier: MIT
pragma solidity ^0.8.27;

/// @notice The price of ETH in USD. It never expires, so a test may move the clock as it likes.
contract PriceOracle {
    uint8 public constant decimals = 8;

    address public immutable owner = msg.sender;
    uint256 public price;

    event PriceUpdated(uint256 price);

    error NotOwner(address caller);
    error ZeroPrice();

    constructor(uint256 initialPrice) {
        setPrice(initialPrice);
    }

    function setPrice(uint256 newPrice) public {
        require(msg.sender == owner, NotOwner(msg.sender));
        require(newPrice > 0, ZeroPrice());
        price = newPrice;
        emit PriceUpdated(newPrice);
    }
}
