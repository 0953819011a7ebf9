// SPDX-License-Identifier: MIT
pragma solidity ^0.8.27;

/// @notice An ERC-20 with a fixed supply and no faucet.
contract PlainToken {
    string public name;
    string public symbol;
    uint8 public immutable decimals;
    uint256 public totalSupply;
    mapping(address owner => uint256) public balanceOf;
    mapping(address owner => mapping(address spender => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    constructor(string memory name_, string memory symbol_, uint8 decimals_, address holder, uint256 supply) {
        (name, symbol, decimals) = (name_, symbol_, decimals_);
        if (supply > 0) _mint(holder, supply);
    }

    function approve(address spender, uint256 value) public virtual returns (bool) {
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        _move(msg.sender, to, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        require(allowance[from][msg.sender] >= value, "allowance too low");
        allowance[from][msg.sender] -= value;
        _move(from, to, value);
        return true;
    }

    function _move(address from, address to, uint256 value) internal {
        require(balanceOf[from] >= value, "balance too low");
        balanceOf[from] -= value;
        if (to == address(0)) totalSupply -= value;
        else balanceOf[to] += value;
        emit Transfer(from, to, value);
    }

    function _mint(address to, uint256 value) internal {
        totalSupply += value;
        balanceOf[to] += value;
        emit Transfer(address(0), to, value);
    }
}

/// @notice Gives one share, of 18 decimals, for two of an asset of six.
contract ShareVault is PlainToken("Vault Share", "vUSDC", 18, address(0), 0) {
    uint256 private constant SHARES_PER_UNIT = 5e11;
    PlainToken public immutable asset;

    constructor(PlainToken asset_) {
        asset = asset_;
    }

    function deposit(uint256 amount) external {
        require(amount > 0, "zero amount");
        asset.transferFrom(msg.sender, address(this), amount);
        _mint(msg.sender, amount * SHARES_PER_UNIT);
    }

    function redeem(uint256 shares) external {
        require(shares >= SHARES_PER_UNIT, "too few shares");
        _move(msg.sender, address(0), shares);
        asset.transfer(msg.sender, shares / SHARES_PER_UNIT);
    }
}

/// @notice Trades tokens of equal decimals one for one.
contract SwapDesk {
    mapping(address account => mapping(PlainToken => uint256)) public supplied;

    function swap(PlainToken sold, PlainToken bought, uint256 amount) external {
        require(amount > 0 && sold != bought, "nothing to swap");
        sold.transferFrom(msg.sender, address(this), amount);
        bought.transfer(msg.sender, amount);
    }

    function addLiquidity(PlainToken first, PlainToken second, uint256 amount) external {
        require(amount > 0 && first != second, "nothing to add");
        supplied[msg.sender][first] += amount;
        supplied[msg.sender][second] += amount;
        first.transferFrom(msg.sender, address(this), amount);
        second.transferFrom(msg.sender, address(this), amount);
    }
}

/// @notice Buys and sells a token at 1,000 to the ether.
contract TokenStall {
    PlainToken public immutable token;

    constructor(PlainToken token_) {
        token = token_;
    }

    function buyTokens() external payable {
        require(msg.value > 0, "zero amount");
        token.transfer(msg.sender, msg.value * 1000);
    }

    function sellTokens(uint256 amount) external {
        require(amount >= 1000, "too few tokens");
        token.transferFrom(msg.sender, address(this), amount);
        (bool paid,) = msg.sender.call{value: amount / 1000}("");
        require(paid, "payment failed");
    }
}

/// @notice Lends 2,500 tokens or more, and at most 1,000 for each token of collateral.
contract LoanDesk {
    PlainToken public immutable pledged;
    PlainToken public immutable lent;
    mapping(address account => uint256) public collateralOf;
    mapping(address account => uint256) public debtOf;

    constructor(PlainToken pledged_, PlainToken lent_) {
        (pledged, lent) = (pledged_, lent_);
    }

    function openLoan(uint256 collateral, uint256 debt) external {
        require(debt >= 2500e18, "loan too small");
        require(debt <= collateral * 1000, "too little collateral");
        collateralOf[msg.sender] += collateral;
        debtOf[msg.sender] += debt;
        pledged.transferFrom(msg.sender, address(this), collateral);
        lent.transfer(msg.sender, debt);
    }
}

/// @notice Returns a stake, with 1% on top, seven days after it last grew.
contract LockedStaking {
    PlainToken public immutable token;
    mapping(address account => uint256) public stakeOf;
    mapping(address account => uint256) public unlockTime;

    constructor(PlainToken token_) {
        token = token_;
    }

    function stake(uint256 amount) external {
        require(amount > 0, "zero amount");
        stakeOf[msg.sender] += amount;
        unlockTime[msg.sender] = block.timestamp + 7 days;
        token.transferFrom(msg.sender, address(this), amount);
    }

    function claim() external {
        uint256 staked = stakeOf[msg.sender];
        require(staked > 0, "nothing staked");
        require(block.timestamp >= unlockTime[msg.sender], "still locked");
        delete stakeOf[msg.sender];
        token.transfer(msg.sender, staked + staked / 100);
    }
}

/// @notice Takes bets on one question.
contract BetBook {
    PlainToken public immutable token;
    mapping(address account => uint256) public onYes;
    mapping(address account => uint256) public onNo;

    constructor(PlainToken token_) {
        token = token_;
    }

    function betYes(uint256 amount) external {
        onYes[msg.sender] += _take(amount);
    }

    function betNo(uint256 amount) external {
        onNo[msg.sender] += _take(amount);
    }

    function _take(uint256 amount) private returns (uint256) {
        require(amount > 0, "zero amount");
        token.transferFrom(msg.sender, address(this), amount);
        return amount;
    }
}

/// @notice As USDT does, it changes an allowance only from zero or to zero.
contract StrictToken is PlainToken {
    constructor(address holder, uint256 supply) PlainToken("USDT", "USDT", 6, holder, supply) {}

    function approve(address spender, uint256 value) public override returns (bool) {
        require(value == 0 || allowance[msg.sender][spender] == 0);
        return super.approve(spender, value);
    }
}

/// @notice Pays 1% a day. A deposit starts the count anew, and a withdrawal is capped at what is there.
contract Savings {
    PlainToken public immutable token;
    mapping(address account => uint256) public depositOf;
    mapping(address account => uint256) private since;

    constructor(PlainToken token_) {
        token = token_;
    }

    function earned(address account) public view returns (uint256) {
        return (depositOf[account] * ((block.timestamp - since[account]) / 1 hours)) / 2400;
    }

    function deposit(uint256 amount) external {
        require(amount > 0, "zero amount");
        depositOf[msg.sender] += amount;
        since[msg.sender] = block.timestamp;
        token.transferFrom(msg.sender, address(this), amount);
    }

    function withdraw(uint256 amount) external {
        if (amount > depositOf[msg.sender]) amount = depositOf[msg.sender];
        require(amount > 0, "nothing to withdraw");
        depositOf[msg.sender] -= amount;
        token.transfer(msg.sender, amount);
    }
}

/// Gives two tokens for one, after a fee of 1% that goes to another account.
contract Broker {
    function swap(PlainToken sold, PlainToken bought, uint256 amount, address to) external {
        uint256 fee = amount / 100;
        sold.transferFrom(msg.sender, address(0xFEE5), fee);
        sold.transferFrom(msg.sender, address(this), amount - fee);
        bought.transfer(to, (amount - fee) * 2);
    }
}

/// Keeps ETH until a week from now, or gives back as much of it as it is told to.
contract Safekeeping {
    mapping(address account => uint256) public kept;
    mapping(address account => uint256) public due;

    function lock() external payable {
        kept[msg.sender] += msg.value;
        due[msg.sender] = block.timestamp + 7 days;
    }

    function release(uint256 percent) external {
        uint256 amount = kept[msg.sender];
        kept[msg.sender] = 0;
        payable(msg.sender).transfer((amount * percent) / 100);
    }
}
