terraform {
  required_providers {
    files = { source = "terraform.io/builtin/files" }
  }
}

provider "files" {
  delay = var.pace
}
