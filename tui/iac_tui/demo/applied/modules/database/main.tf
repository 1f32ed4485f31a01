terraform {
  required_providers {
    files = { source = "terraform.io/builtin/files" }
  }
}

variable "folder" {
  type = string
}

variable "engine" {
  type = string
}

variable "pace" {
  type = number
}

resource "files_folder" "data" {
  path = "${var.folder}/database"
}

resource "files_file" "settings" {
  path    = "${files_folder.data.path}/${var.engine}.conf"
  content = "max_connections = 200\nshared_buffers = 1GB\n"
}

resource "terraform_data" "server" {
  triggers_replace = files_file.settings.path
  input            = { engine = var.engine, port = var.engine == "mysql" ? 3306 : 5432 }

  provisioner "local-exec" {
    command = "for step in starting migrating indexing ready; do echo $step; sleep ${var.pace}; done"
  }
}

output "url" {
  value = "${terraform_data.server.output.engine}://db.shop.test:${terraform_data.server.output.port}"
}
