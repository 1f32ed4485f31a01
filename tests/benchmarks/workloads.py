"""Generated configurations. Each function takes a resource count and returns the files."""

Files = dict[str, str]


def numbers(n: int) -> str:
    """An expression for 0 to n - 1, since one `range` stops at 1,024."""
    parts = (f"range({start}, {min(start + 1000, n)})" for start in range(0, n, 1000))
    return f"concat({', '.join(parts)})"


def flat(n: int) -> Files:
    """Independent instances of one block."""
    return {
        "main.tf": f"""
resource "random_pet" "name" {{
  for_each = {{ for i in {numbers(n // 10)} : "team-${{i}}" => i }}
  keepers  = {{ team = each.key }}
}}
resource "null_resource" "job" {{
  count    = {n - n // 10}
  triggers = {{ slot = count.index, queue = "q-${{count.index % 7}}" }}
}}
"""
    }


def pairs(n: int) -> Files:
    """Each instance of one block reads one instance of another."""
    return {
        "main.tf": f"""
resource "random_id" "a" {{
  count       = {n // 2}
  byte_length = 8
  keepers     = {{ i = count.index }}
}}
resource "random_pet" "b" {{
  count   = {n // 2}
  keepers = {{ a = random_id.a[count.index].hex }}
}}
"""
    }


def blocks(n: int) -> Files:
    """One block for each resource, in a tree of references: heavy on the parser and the graph."""
    files: Files = {}
    for i in range(n):
        parent = f"null_resource.r{(i - 1) // 4}.id" if i else '"root"'
        files[f"part{i // 50}.tf"] = (
            files.get(f"part{i // 50}.tf", "")
            + f"""
resource "null_resource" "r{i}" {{
  triggers = {{
    name   = "service-{i}"
    parent = {parent}
    port   = {8000 + i}
    labels = jsonencode({{ tier = "t{i % 3}", index = {i} }})
  }}
}}
"""
        )
    return files


def modules(n: int) -> Files:
    """Many instances of a module with typed variables, locals and outputs."""
    return {
        "main.tf": f"""
module "service" {{
  source   = "./service"
  for_each = {{ for i in {numbers(n // 5)} : format("svc-%04d", i) => i }}
  name     = each.key
  settings = {{ port = 8000 + each.value, tags = {{ owner = "team-${{each.value % 9}}" }} }}
}}
output "endpoints" {{
  value = {{ for name, service in module.service : name => service.endpoint }}
}}
""",
        "service/main.tf": """
variable "name" {
  type = string
  validation {
    condition     = can(regex("^[a-z0-9-]+$", var.name))
    error_message = "Use lower case."
  }
}
variable "settings" {
  type = object({ port = number, replicas = optional(number, 3), tags = optional(map(string), {}) })
}
locals {
  tags = merge(var.settings.tags, { name = var.name, id = random_id.suffix.hex })
}
resource "random_id" "suffix" {
  byte_length = 4
}
resource "null_resource" "replica" {
  count    = var.settings.replicas
  triggers = merge(local.tags, { replica = count.index })
}
resource "terraform_data" "route" {
  input = { host = "${var.name}.example.test", targets = null_resource.replica[*].id }
}
output "endpoint" {
  value = "https://${terraform_data.route.output.host}:${var.settings.port}"
}
""",
    }


def expressions(n: int) -> Files:
    """Few resources, with 20 n computed rows behind them: heavy on the evaluator."""
    return {
        "main.tf": f"""
locals {{
  rows = flatten([for team in {numbers(n // 2)} : [for zone in range(40) : {{
    name = lower(format("Team%03d-Zone%02d", team, zone))
    cidr = cidrsubnet("10.0.0.0/8", 20, team * 40 + zone)
    tier = zone % 3 == 0 ? "public" : "private"
    tags = merge({{ team = "t${{team}}" }}, {{ zone = tostring(zone) }})
  }}]])
  by_name = {{ for row in local.rows : row.name => row }}
  by_team = {{ for row in local.rows : row.tags.team => row.cidr... if row.tier == "public" }}
}}
resource "terraform_data" "digest" {{
  input = sha256(jsonencode([local.by_name, local.by_team]))
}}
output "digest" {{
  value = terraform_data.digest.output
}}
"""
    }


def chain(n: int) -> Files:
    """Each resource reads the one before, so nothing can run at once."""
    link = 'resource "terraform_data" "link{}" {{\n  input = {}\n}}\n'
    inputs = ['"start"', *(f"terraform_data.link{i}.id" for i in range(n - 1))]
    return {"main.tf": "".join(link.format(i, source) for i, source in enumerate(inputs))}


def aws(n: int) -> Files:
    """A network and its parameters through the real AWS provider, whose schema is 7 MB."""
    return {
        "main.tf": f"""
provider "aws" {{
  skip_metadata_api_check = true
}}
resource "aws_vpc" "main" {{
  cidr_block = "10.0.0.0/16"
  tags       = {{ Name = "bench" }}
}}
resource "aws_route_table" "main" {{
  vpc_id = aws_vpc.main.id
}}
resource "aws_subnet" "zone" {{
  count      = {n // 4}
  vpc_id     = aws_vpc.main.id
  cidr_block = cidrsubnet(aws_vpc.main.cidr_block, 10, count.index)
}}
resource "aws_route_table_association" "zone" {{
  count          = {n // 4}
  subnet_id      = aws_subnet.zone[count.index].id
  route_table_id = aws_route_table.main.id
}}
resource "aws_security_group" "zone" {{
  count  = {n // 4}
  name   = "zone-${{count.index}}"
  vpc_id = aws_vpc.main.id
  dynamic "ingress" {{
    for_each = [80, 443, 8080]
    content {{
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = [aws_subnet.zone[count.index].cidr_block]
    }}
  }}
}}
resource "aws_ssm_parameter" "zone" {{
  count = {n // 4}
  name  = "/bench/zone-${{count.index}}"
  type  = "String"
  value = aws_subnet.zone[count.index].id
}}
"""
    }


def cloud(n: int) -> Files:
    """Services of ten AWS objects, six deep. Each call to AWS is made to take 100 ms longer."""
    return {
        "main.tf": f"""
provider "aws" {{
  skip_metadata_api_check = true
}}
resource "aws_vpc" "main" {{
  cidr_block = "10.0.0.0/16"
}}
module "service" {{
  source = "./service"
  count  = {n // 10}
  name   = "svc-${{count.index}}"
  vpc_id = aws_vpc.main.id
  cidr   = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
}}
""",
        "service/main.tf": """
variable "name" { type = string }
variable "vpc_id" { type = string }
variable "cidr" { type = string }
resource "aws_subnet" "this" {
  vpc_id     = var.vpc_id
  cidr_block = var.cidr
}
resource "aws_security_group" "this" {
  name   = var.name
  vpc_id = aws_subnet.this.vpc_id
}
resource "aws_cloudwatch_log_group" "this" {
  name = "/${var.name}/${aws_security_group.this.name}"
}
resource "aws_sns_topic" "this" {
  name = var.name
}
data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}
resource "aws_iam_role" "this" {
  name               = var.name
  assume_role_policy = data.aws_iam_policy_document.trust.json
}
resource "aws_iam_policy" "this" {
  name = var.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = ["logs:PutLogEvents", "sns:Publish"]
      Resource = [aws_cloudwatch_log_group.this.arn, aws_sns_topic.this.arn]
    }]
  })
}
resource "aws_iam_role_policy_attachment" "this" {
  role       = aws_iam_role.this.name
  policy_arn = aws_iam_policy.this.arn
}
resource "aws_ssm_parameter" "this" {
  for_each = {
    role   = aws_iam_role_policy_attachment.this.role
    subnet = aws_subnet.this.id
    topic  = aws_sns_topic.this.arn
  }
  name  = "/${var.name}/${each.key}"
  type  = "String"
  value = each.value
}
""",
    }


WORKLOADS = {w.__name__: w for w in (flat, pairs, blocks, modules, expressions, chain, aws, cloud)}
