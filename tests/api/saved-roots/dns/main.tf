data "terraform_remote_state" "app" {
  backend = "local"
  config  = { path = "../app/terraform.tfstate" }
}

resource "terraform_data" "record" {
  input = data.terraform_remote_state.app.outputs.routes
}
