resource "terraform_data" "first" {
  lifecycle { prevent_destroy = true }
}
resource "terraform_data" "finished" {}
resource "terraform_data" "interrupted" {
  depends_on = [terraform_data.finished]
  provisioner "local-exec" { command = "kill -9 $PPID" }
}
