terraform {
  required_providers {
    files = { source = "terraform.io/builtin/files" }
  }
}

variable "folder" {
  type = string
}

variable "name" {
  type = string
}

variable "port" {
  type = number
}

variable "replicas" {
  type = number
}

variable "release" {
  type = string
}

variable "database" {
  type = string
}

resource "files_folder" "home" {
  path = "${var.folder}/${var.name}"
}

resource "files_file" "settings" {
  path    = "${files_folder.home.path}/settings.yaml"
  content = yamlencode({ port = var.port, database = var.database, log = { level = "info" } })
}

resource "files_file" "replica" {
  count      = var.replicas
  path       = "${files_folder.home.path}/replica-${count.index}.service"
  content    = "[Service]\nExecStart=/opt/shop/${var.release}/${var.name}\nRestart=always\n"
  depends_on = [files_file.settings]
}

resource "terraform_data" "route" {
  input      = "https://${var.name}.shop.test"
  depends_on = [files_file.replica]
}

output "endpoint" {
  value = terraform_data.route.input
}
