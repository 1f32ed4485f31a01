locals {
  services = {
    api    = { port = 8080, replicas = 3 }
    search = { port = 7700, replicas = 2 }
    web    = { port = 3000, replicas = 2 }
    worker = { port = 9000, replicas = 2 }
  }
}

resource "files_folder" "shop" {
  path = "shop"
}

module "database" {
  source = "./modules/database"
  folder = files_folder.shop.path
  engine = var.engine
  pace   = var.pace
}

module "service" {
  source   = "./modules/service"
  for_each = local.services
  folder   = files_folder.shop.path
  name     = each.key
  port     = each.value.port
  replicas = each.value.replicas
  release  = each.key == "api" ? var.release : "2.4.0"
  database = each.key == "web" ? null : module.database.url
}

resource "files_file" "access_policy" {
  path = "${files_folder.shop.path}/policy.json"
  content = jsonencode({
    version = 3
    rules = [
      { name = "read-orders", actions = ["get", "list"], from = "10.0.0.0/16" },
      { name = "write-orders", actions = ["put", "delete"], from = "10.0.4.0/24" },
    ]
  })
}

resource "files_file" "proxy" {
  path = "${files_folder.shop.path}/proxy.conf"
  content = join("\n", [
    for name, service in local.services :
    "location /${name} {\n  pass localhost:${service.port};\n  timeout 30s;\n}\n"
  ])
}

resource "files_file" "webhook" {
  path    = "${files_folder.shop.path}/webhook.token"
  content = var.webhook_token
  mode    = "0600"
}

resource "files_file" "motd" {
  path    = "${files_folder.shop.path}/motd.txt"
  content = "Welcome to the shop.\n"
}

resource "files_file" "robots" {
  path    = "${files_folder.shop.path}/robots.txt"
  content = "User-agent: *\nDisallow: /admin\n"
}

moved {
  from = files_file.crawlers
  to   = files_file.robots
}

# The support team edits this file now: leave it there, but stop managing it.
removed {
  from = files_file.runbook
  lifecycle {
    destroy = false
  }
}

# Someone made this file by hand. It has no resource block, so one is written for it.
import {
  to = files_file.redirects
  id = "shop/redirects.json"
}

data "files_file" "deployed_proxy" {
  path = files_file.proxy.path
}

output "endpoints" {
  value = { for name, service in module.service : name => service.endpoint }
}

output "database" {
  value = module.database.url
}

output "proxy_checksum" {
  value = data.files_file.deployed_proxy.sha256
}
