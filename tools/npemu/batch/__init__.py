"""What every command of many runs needs: `pool` runs them, `tables` stores rows, `charts` draws them."""
