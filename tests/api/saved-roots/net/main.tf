variable "zone" {
  default = "north"
}

resource "terraform_data" "vpc" {
  triggers_replace = var.zone
}

output "id" {
  value = terraform_data.vpc.id
}

output "key" {
  value     = "key-of-${var.zone}"
  sensitive = true
}
