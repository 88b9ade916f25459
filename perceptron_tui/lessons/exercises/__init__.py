"""Hand calculations as exercises: generating, printing, marking and practising them."""
