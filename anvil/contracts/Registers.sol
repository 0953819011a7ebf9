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
