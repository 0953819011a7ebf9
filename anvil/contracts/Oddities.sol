// SPDX-License-Identifier: MIT
pragma solidity ^0.8.27;

// Contracts that are awkward to decode or to fund, for the tests of web3sentinel.chain.

/// @notice Balances are shares times an index, so no storage slot holds one.
contract RebasingToken {
    uint8 public constant decimals = 18;
    bytes32 public constant symbol = "REB";
    mapping(address => uint256) private _shares;

    function balanceOf(address owner) external view returns (uint256) {
        return _shares[owner] * 3 / 2;
    }
}

/// @notice Emits what ERC-721 and ERC-1155 tokens do, and keeps no books.
contract Collectibles {
    string public constant symbol = "ART";

    event Transfer(address indexed from, address indexed to, uint256 indexed tokenId);
    event TransferBatch(
        address indexed operator, address indexed from, address indexed to, uint256[] ids, uint256[] values
    );

    function supportsInterface(bytes4 id) external pure returns (bool) {
        return id == 0x80ac58cd;
    }

    function transferFrom(address from, address to, uint256 tokenId) external {
        emit Transfer(from, to, tokenId);
    }

    function safeBatchTransferFrom(address from, address to, uint256[] memory ids, uint256[] memory values, bytes memory)
        external
    {
        emit TransferBatch(msg.sender, from, to, ids, values);
    }
}

/// @notice Has WETH's Deposit event, and is no token.
contract Till {
    event Deposit(address indexed customer, uint256 amount);

    function deposit() external payable {
        emit Deposit(msg.sender, msg.value);
    }

    /// @notice Tries to pay `first`, and pays `second` if that fails.
    function forward(address first, address second) external payable {
        (bool paid,) = first.call{value: msg.value}("");
        if (!paid) (paid,) = second.call{value: msg.value}("");
        require(paid);
    }

    function divide(uint256 a, uint256 b) external pure returns (uint256) {
        require(a > 0, "nothing to divide");
        return a / b;
    }

    /// @notice Asks Arbitrum's ArbGasInfo precompile.
    function l1BaseFee() external view returns (uint256) {
        (bool answered, bytes memory fee) =
            address(0x6c).staticcall(abi.encodeWithSignature("getL1BaseFeeEstimate()"));
        require(answered);
        return abi.decode(fee, (uint256));
    }
}

/// @notice Packs a price of eight decimals between two times, and answers with ten zeros more.
contract PackedFeed {
    uint32 private started = 1_700_000_000;
    int192 private answer = 2000e8;
    uint32 private updated = 1_700_000_060;

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        return (7, int256(answer) * 1e10, started, updated, 7);
    }

    function computed() external view returns (uint256) {
        return uint256(started) + updated;
    }
}
