data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "../net/terraform.tfstate" }
}

resource "terraform_data" "web" {
  input = data.terraform_remote_state.net.outputs
}

resource "terraform_data" "route" {
  for_each = toset([data.terraform_remote_state.net.outputs.id])
}

output "routes" {
  value = keys(terraform_data.route)
}
