// SPDX-License-Identifier: MIT
pragma solidity ^0.8.27;

import {PriceOracle} from "./PriceOracle.sol";
import {PlainToken} from "./TokenApps.sol";

/// @notice Lends a 6-decimal dollar against ETH, until the debt is 80% of what that is worth.
contract Pawnshop {
    PlainToken private immutable dollar;
    PriceOracle private immutable oracle;
    mapping(address => uint256) public pledged;
    mapping(address => uint256) public debt;

    constructor(PlainToken dollar_, PriceOracle oracle_) {
        (dollar, oracle) = (dollar_, oracle_);
    }

    function borrow(uint256 amount) external payable {
        pledged[msg.sender] += msg.value;
        debt[msg.sender] += amount;
        require(isCovered(msg.sender), "Not enough collateral");
        dollar.transfer(msg.sender, amount);
    }

    function liquidate(address borrower, uint256 repaid) external {
        require(!isCovered(borrower), "The loan is covered");
        uint256 seized = (pledged[borrower] * repaid) / debt[borrower];
        pledged[borrower] -= seized;
        debt[borrower] -= repaid;
        dollar.transferFrom(msg.sender, address(this), repaid);
        payable(msg.sender).transfer(seized);
    }

    function isCovered(address borrower) private view returns (bool) {
        return ((pledged[borrower] * oracle.price()) / 1e20) * 80 >= debt[borrower] * 100;
    }
}
