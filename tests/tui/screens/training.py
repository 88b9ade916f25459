async def train_model(driver):
    """Train to the end, and return to the data screen."""
    await driver.press("t", "$", "d")
