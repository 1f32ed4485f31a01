"""Objects of common AWS types, made with boto3 so that no provider has a hand in them."""

import json

import boto3

REGION = "eu-west-1"
TOKEN = "t0ken-of-the-shop"
TAGS = [{"Key": "Team", "Value": "shop"}]


def _policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


def create(endpoint):
    """The import id of each object, by its type."""
    session = boto3.Session("test", "test", region_name=REGION)

    def client(service):
        return session.client(service, endpoint_url=endpoint)

    ids = _network(client("ec2")) | _storage(client) | _identity(client("iam"))
    return ids | _messaging(client) | _services(client, ids)


def _network(ec2):
    vpc = ec2.create_vpc(CidrBlock="10.20.0.0/16")["Vpc"]["VpcId"]
    ec2.create_tags(Resources=[vpc], Tags=TAGS)
    zone = f"{REGION}a"
    subnet = ec2.create_subnet(VpcId=vpc, CidrBlock="10.20.1.0/24", AvailabilityZone=zone)
    subnet = subnet["Subnet"]["SubnetId"]
    gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
    ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
    table = ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"]
    ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
    ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
    group = ec2.create_security_group(GroupName="web", Description="Web", VpcId=vpc)["GroupId"]
    for port in 80, 443:
        ec2.authorize_security_group_ingress(
            GroupId=group, IpProtocol="tcp", FromPort=port, ToPort=port, CidrIp="10.0.0.0/8"
        )
    image = ec2.describe_images(Owners=["amazon"])["Images"][0]["ImageId"]
    launch = {"ImageId": image, "InstanceType": "t3.micro"}
    instances = ec2.run_instances(
        **launch, MinCount=1, MaxCount=1, SubnetId=subnet, SecurityGroupIds=[group]
    )
    template = ec2.create_launch_template(LaunchTemplateName="web", LaunchTemplateData=launch)
    return {
        "aws_vpc": vpc,
        "aws_subnet": subnet,
        "aws_internet_gateway": gateway,
        "aws_route_table": table,
        "aws_route_table_association": f"{subnet}/{table}",
        "aws_security_group": group,
        "aws_instance": instances["Instances"][0]["InstanceId"],
        "aws_launch_template": template["LaunchTemplate"]["LaunchTemplateId"],
        "aws_eip": ec2.allocate_address(Domain="vpc")["AllocationId"],
        "aws_ebs_volume": ec2.create_volume(AvailabilityZone=zone, Size=20)["VolumeId"],
    }


def _storage(client):
    s3, bucket = client("s3"), "shop-assets"
    s3.create_bucket(Bucket=bucket, CreateBucketConfiguration={"LocationConstraint": REGION})
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    policy = _policy(Principal="*", Action="s3:ListBucket", Resource=f"arn:aws:s3:::{bucket}")
    s3.put_bucket_policy(Bucket=bucket, Policy=policy)
    client("dynamodb").create_table(
        TableName="orders",
        KeySchema=[{"AttributeName": "order", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "order", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    client("ecr").create_repository(repositoryName="storefront")
    return {
        "aws_s3_bucket": bucket,
        "aws_s3_bucket_versioning": bucket,
        "aws_s3_bucket_policy": bucket,
        "aws_dynamodb_table": "orders",
        "aws_ecr_repository": "storefront",
    }


def _identity(iam):
    trust = _policy(Principal={"Service": "ec2.amazonaws.com"}, Action="sts:AssumeRole")
    iam.create_role(RoleName="worker", AssumeRolePolicyDocument=trust, Tags=TAGS)
    own_files = _policy(Action="s3:GetObject", Resource="arn:aws:s3:::home/${aws:username}/*")
    policy = iam.create_policy(PolicyName="own-files", PolicyDocument=own_files)["Policy"]["Arn"]
    iam.attach_role_policy(RoleName="worker", PolicyArn=policy)
    iam.create_user(UserName="courier", Path="/robots/")
    iam.create_instance_profile(InstanceProfileName="workers")
    iam.add_role_to_instance_profile(InstanceProfileName="workers", RoleName="worker")
    return {
        "aws_iam_role": "worker",
        "aws_iam_policy": policy,
        "aws_iam_role_policy_attachment": f"worker/{policy}",
        "aws_iam_user": "courier",
        "aws_iam_instance_profile": "workers",
    }


def _messaging(client):
    client("sqs").create_queue(QueueName="jobs", Attributes={"VisibilityTimeout": "90"})
    client("logs").create_log_group(logGroupName="/shop/web")
    client("logs").put_retention_policy(logGroupName="/shop/web", retentionInDays=30)
    client("events").put_rule(Name="nightly", ScheduleExpression="rate(1 day)")
    return {
        "aws_sqs_queue": f"https://sqs.{REGION}.amazonaws.com/123456789012/jobs",
        "aws_sns_topic": client("sns").create_topic(Name="alerts")["TopicArn"],
        "aws_cloudwatch_log_group": "/shop/web",
        "aws_cloudwatch_event_rule": "default/nightly",
    }


def _services(client, ids):
    key = client("kms").create_key(Description="Orders")["KeyMetadata"]["KeyId"]
    client("kms").create_alias(AliasName="alias/orders", TargetKeyId=key)
    client("ssm").put_parameter(Name="/shop/token", Value=TOKEN, Type="SecureString")
    route53 = client("route53")
    zone = route53.create_hosted_zone(Name="shop.test", CallerReference="shop")["HostedZone"]["Id"]
    zone = zone.rpartition("/")[2]
    record = {"Name": "www.shop.test", "Type": "A", "TTL": 60}
    record["ResourceRecords"] = [{"Value": "10.20.1.5"}]
    route53.change_resource_record_sets(
        HostedZoneId=zone,
        ChangeBatch={"Changes": [{"Action": "CREATE", "ResourceRecordSet": record}]},
    )
    client("ecs").create_cluster(clusterName="storefronts")
    targets = client("elbv2").create_target_group(
        Name="front", Protocol="HTTP", Port=80, VpcId=ids["aws_vpc"]
    )
    return {
        "aws_kms_key": key,
        "aws_kms_alias": "alias/orders",
        "aws_ssm_parameter": "/shop/token",
        "aws_secretsmanager_secret": client("secretsmanager").create_secret(Name="db")["ARN"],
        "aws_route53_zone": zone,
        "aws_route53_record": f"{zone}_www.shop.test_A",
        "aws_ecs_cluster": "storefronts",
        "aws_lb_target_group": targets["TargetGroups"][0]["TargetGroupArn"],
    }
