"""What every shop agent types, so that all of them place the same order."""

COUPON = "SAVE10"
DELIVERY = {"Name": "Test Customer", "Email": "buyer@example.com", "Address": "1 Example Street"}
