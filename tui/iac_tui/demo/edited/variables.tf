variable "pace" {
  description = "Seconds that each change takes, so that there is time to watch."
  type        = number
  default     = 1.2
}

variable "release" {
  type    = string
  default = "2.5.0"
}

variable "engine" {
  type    = string
  default = "postgres"
}

variable "webhook_token" {
  type      = string
  default   = "example-token-for-the-demo"
  sensitive = true
}
