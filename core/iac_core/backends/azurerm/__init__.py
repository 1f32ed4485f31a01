"""The azurerm backend keeps states in Azure Blob Storage, and locks them with leases."""
