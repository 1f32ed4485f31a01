terraform {
  required_providers {
    files = { source = "terraform.io/builtin/files" }
  }
}

variable "pace" {
  description = "Seconds that each change takes, so that there is time to watch."
  type        = number
  default     = 1.2
}

provider "files" {
  delay = var.pace
}

data "terraform_remote_state" "app" {
  backend = "local"
  config  = { path = "../terraform.tfstate" }
}

resource "files_file" "probe" {
  for_each = data.terraform_remote_state.app.outputs.endpoints
  path     = "${each.key}.probe"
  content  = "GET ${each.value}/health every 30s\n"
}

resource "files_file" "dashboard" {
  path    = "dashboard.conf"
  content = "title = Shop\ndatabase = ${data.terraform_remote_state.app.outputs.database}\n"
}
