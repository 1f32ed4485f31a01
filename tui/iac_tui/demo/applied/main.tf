locals {
  services = {
    api    = { port = 8080, replicas = 3 }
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
      { name = "old-reports", actions = ["get"], from = "0.0.0.0/0" },
      { name = "write-orders", actions = ["put"], from = "10.0.4.0/24" },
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

resource "files_file" "crawlers" {
  path    = "${files_folder.shop.path}/robots.txt"
  content = "User-agent: *\nDisallow: /admin\n"
}

resource "files_file" "ftp_upload" {
  path    = "${files_folder.shop.path}/ftp.conf"
  content = "listen 21\nanonymous yes\n"
}

resource "files_file" "runbook" {
  path    = "${files_folder.shop.path}/runbook.md"
  content = "# If the shop is down\n\nLook at the proxy first.\n"
}

output "endpoints" {
  value = { for name, service in module.service : name => service.endpoint }
}

output "database" {
  value = module.database.url
}
