variable "size" {
  default = 1
}

resource "terraform_data" "disk" {
  input = var.size
}

check "is_large" {
  assert {
    condition     = var.size > 5
    error_message = "The disk is small."
  }
}
