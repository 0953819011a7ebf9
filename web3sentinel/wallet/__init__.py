"""The injected wallet: its keys stay here, and it answers as MetaMask or Rabby would."""
