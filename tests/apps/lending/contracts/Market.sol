// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

/// A test token that only the market which created it can mint.
contract Token {
    string public symbol;
    uint8 public immutable decimals;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    address private immutable minter = msg.sender;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    constructor(string memory symbol_, uint8 decimals_) {
        symbol = symbol_;
        decimals = decimals_;
    }

    function mint(address to, uint256 amount) external {
        require(msg.sender == minter, "Only the market can mint");
        totalSupply += amount;
        balanceOf[to] += amount;
        emit Transfer(address(0), to, amount);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        require(allowance[from][msg.sender] >= amount, "The allowance is too low");
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }

    function move(address from, address to, uint256 amount) private returns (bool) {
        require(balanceOf[from] >= amount, "The balance is too low");
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }
}

/// Lends euros against gold, at a fixed price and with no interest.
contract Market {
    uint256 private constant GOLD_PRICE = 60e6;
    uint256 private constant MAX_LOAN_PERCENT = 75;

    Token public immutable gold = new Token("GLD", 18);
    Token public immutable euro = new Token("EURH", 6);
    mapping(address => uint256) public supplied;
    mapping(address => uint256) public debt;

    modifier staysCovered() {
        _;
        uint256 value = (supplied[msg.sender] * GOLD_PRICE) / 1e18;
        require(debt[msg.sender] <= (value * MAX_LOAN_PERCENT) / 100, "Not enough collateral");
    }

    constructor() {
        euro.mint(address(this), 25_000_000e6);
    }

    function drip() external {
        gold.mint(msg.sender, 1250.5e18);
        euro.mint(msg.sender, 2500e6);
    }

    function supply(uint256 amount) external {
        supplied[msg.sender] += amount;
        gold.transferFrom(msg.sender, address(this), amount);
    }

    function withdraw(uint256 amount) external staysCovered {
        require(amount <= supplied[msg.sender], "More than was supplied");
        supplied[msg.sender] -= amount;
        gold.transfer(msg.sender, amount);
    }

    function borrow(uint256 amount) external staysCovered {
        debt[msg.sender] += amount;
        euro.transfer(msg.sender, amount);
    }

    function repay(uint256 amount) external {
        require(amount <= debt[msg.sender], "More than is owed");
        debt[msg.sender] -= amount;
        euro.transferFrom(msg.sender, address(this), amount);
    }
}
