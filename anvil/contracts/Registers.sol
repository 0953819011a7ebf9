// SPDX-License-Identifier: MIT
pragma solidity ^0.8.27;

/// @notice Records the digests of files.
contract Notary {
    mapping(address account => uint256) public countOf;

    event Notarized(address indexed account, bytes32 digest);

    function notarize(bytes32 digest) external {
        countOf[msg.sender] += 1;
        emit Notarized(msg.sender, digest);
    }
}

/// @notice Sells six prints, each once.
contract PrintShop {
    mapping(uint256 item => address) public buyerOf;

    function buy(uint256 item) external payable {
        require(item < 6 && buyerOf[item] == address(0), "not for sale");
        require(msg.value == 0.05 ether, "wrong price");
        buyerOf[item] = msg.sender;
    }
}

/// @notice Thirty proposals, of which only the last is open.
contract Ballot {
    mapping(address account => bool) public hasVoted;

    function vote(uint256 proposal) external {
        require(proposal == 30, "closed");
        require(!hasVoted[msg.sender], "already voted");
        hasVoted[msg.sender] = true;
    }
}

/// @notice Admits anyone who knows the code.
contract InviteClub {
    bytes32 private immutable digest;
    mapping(address account => bool) public isMember;

    constructor(bytes32 digest_) {
        digest = digest_;
    }

    function accepts(bytes32 code) public view returns (bool) {
        return sha256(abi.encode(code)) == digest;
    }

    function join(bytes32 code) external {
        require(accepts(code), "unknown code");
        require(!isMember[msg.sender], "already a member");
        isMember[msg.sender] = true;
    }
}

/// @notice Anyone can start a fund, and pay it out to themselves once somebody has given to it.
contract Fundraisers {
    address[] public founderOf;
    mapping(uint256 fund => uint256) public raised;

    function count() external view returns (uint256) {
        return founderOf.length;
    }

    function create() external {
        founderOf.push(msg.sender);
    }

    function contribute(uint256 fund) external payable {
        require(fund < founderOf.length && msg.value > 0, "nothing to give");
        raised[fund] += msg.value;
    }

    function payOut(uint256 fund) external {
        require(founderOf[fund] == msg.sender, "not the founder");
        require(raised[fund] > 0, "nothing raised");
        uint256 amount = raised[fund];
        delete raised[fund];
        payable(msg.sender).transfer(amount);
    }
}

/// @notice A bid of 100 or more is filled at once. A lower one rests until it is cancelled.
contract OrderBook {
    mapping(address account => uint256) public restingPrice;

    event Filled(address indexed account, uint256 size);
    event Rested(address indexed account, uint256 size, uint256 price);

    function bid(uint256 size, uint256 price) external {
        require(size > 0 && price > 0, "empty order");
        if (price >= 100e18) {
            emit Filled(msg.sender, size);
        } else {
            restingPrice[msg.sender] = price;
            emit Rested(msg.sender, size, price);
        }
    }

    function cancel() external {
        require(restingPrice[msg.sender] > 0, "no order");
        delete restingPrice[msg.sender];
    }
}
