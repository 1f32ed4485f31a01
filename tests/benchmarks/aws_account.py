"""An AWS account made with boto3, so that no provider has a hand in it.

Each team has a network, storage, identities, messaging and services that refer to one another.
"""

import json
from collections import defaultdict

import boto3

REGION = "eu-west-1"
ACCOUNT = "123456789012"
TEAMS = ("shop", "billing", "search", "mail", "media")
_BALANCER_DEFAULTS = {
    "client_keep_alive.seconds": "3600",
    "connection_logs.s3.enabled": "false",
    "connection_logs.s3.bucket": "",
    "health_check_logs.s3.enabled": "false",
    "idle_timeout.timeout_seconds": "60",
    "routing.http.desync_mitigation_mode": "defensive",
    "routing.http.drop_invalid_header_fields.enabled": "false",
    "routing.http.preserve_host_header.enabled": "false",
    "routing.http.x_amzn_tls_version_and_cipher_suite.enabled": "false",
    "routing.http.xff_client_port.enabled": "false",
    "routing.http.xff_header_processing.mode": "append",
    "routing.http2.enabled": "true",
    "waf.fail_open.enabled": "false",
    "zonal_shift.config.enabled": "false",
}


def secret_of(team):
    return f"t0ken-of-the-{team}"


def _policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


def create(endpoint, teams=TEAMS):
    """Returns, by type, the words that tell each object's identity from all others."""
    session, made = boto3.Session("test", "test", region_name=REGION), defaultdict(list)
    clients = {}

    def client(service):
        if service not in clients:
            clients[service] = session.client(service, endpoint_url=endpoint)
        return clients[service]

    def note(type, *words):
        made[f"aws_{type}"].append(words)
        return words[0]

    for number, team in enumerate(teams):
        vpc, subnets, group = _network(client("ec2"), note, team, number)
        role = _identities(client("iam"), note, team)
        _storage(client, note, team)
        _messaging(client, note, team)
        _settings(client, note, team)
        _services(client, note, team, role)
        _balancer(client("elbv2"), note, team, vpc, subnets, group)
    return dict(made)


def _network(ec2, note, team, number):
    def named(kind, name):
        tags = [{"Key": "Name", "Value": name}, {"Key": "Team", "Value": team}]
        return {"TagSpecifications": [{"ResourceType": kind, "Tags": tags}]}

    vpc = ec2.create_vpc(CidrBlock=f"10.{number}.0.0/16", **named("vpc", team))
    vpc = note("vpc", vpc["Vpc"]["VpcId"])
    gateway = ec2.create_internet_gateway(**named("internet-gateway", team))
    gateway = note("internet_gateway", gateway["InternetGateway"]["InternetGatewayId"])
    ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
    table = ec2.create_route_table(VpcId=vpc, **named("route-table", f"{team}-public"))
    table = note("route_table", table["RouteTable"]["RouteTableId"])
    ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
    note("route", table, "0.0.0.0/0")
    subnets = []
    for position, zone in enumerate("ab"):
        subnet = ec2.create_subnet(
            VpcId=vpc,
            CidrBlock=f"10.{number}.{position}.0/24",
            AvailabilityZone=REGION + zone,
            **named("subnet", f"{team}-{zone}"),
        )
        subnets.append(note("subnet", subnet["Subnet"]["SubnetId"]))
        link = ec2.associate_route_table(RouteTableId=table, SubnetId=subnets[-1])
        note("route_table_association", link["AssociationId"])
    group = ec2.create_security_group(GroupName=f"{team}-web", Description="Web", VpcId=vpc)
    group = note("security_group", group["GroupId"])
    for port in 80, 443:
        rules = ec2.authorize_security_group_ingress(
            GroupId=group, IpProtocol="tcp", FromPort=port, ToPort=port, CidrIp="10.0.0.0/8"
        )
        rule = rules["SecurityGroupRules"][0]["SecurityGroupRuleId"]
        note("vpc_security_group_ingress_rule", rule)
    image = ec2.describe_images(Owners=["amazon"])["Images"][0]["ImageId"]
    launch = {"ImageId": image, "InstanceType": "t3.micro"}
    template = ec2.create_launch_template(LaunchTemplateName=team, LaunchTemplateData=launch)
    note("launch_template", template["LaunchTemplate"]["LaunchTemplateId"])
    started = ec2.run_instances(
        **launch,
        **named("instance", f"{team}-web"),
        MinCount=1,
        MaxCount=1,
        SubnetId=subnets[0],
        SecurityGroupIds=[group],
    )
    note("instance", started["Instances"][0]["InstanceId"])
    note("eip", ec2.allocate_address(Domain="vpc")["AllocationId"])
    volume = ec2.create_volume(
        AvailabilityZone=f"{REGION}a", Size=20, **named("volume", f"{team}-data")
    )
    note("ebs_volume", volume["VolumeId"])
    return vpc, subnets, group


def _identities(iam, note, team):
    name = note("iam_role", f"{team}-worker")
    trust = _policy(Principal={"Service": "lambda.amazonaws.com"}, Action="sts:AssumeRole")
    role = iam.create_role(RoleName=name, AssumeRolePolicyDocument=trust)["Role"]["Arn"]
    inline = _policy(Action="logs:PutLogEvents", Resource="*")
    iam.put_role_policy(RoleName=name, PolicyName="logs", PolicyDocument=inline)
    note("iam_role_policy", name, "logs")
    files = _policy(Action="s3:GetObject", Resource=f"arn:aws:s3:::{team}/${{aws:username}}/*")
    policy = iam.create_policy(PolicyName=f"{team}-files", PolicyDocument=files)["Policy"]["Arn"]
    note("iam_policy", policy)
    iam.attach_role_policy(RoleName=name, PolicyArn=policy)
    note("iam_role_policy_attachment", name, policy)
    user = note("iam_user", f"{team}-courier")
    iam.create_user(UserName=user, Path="/robots/")
    iam.attach_user_policy(UserName=user, PolicyArn=policy)
    note("iam_user_policy_attachment", user, policy)
    return role


def _storage(client, note, team):
    s3, bucket = client("s3"), note("s3_bucket", f"{team}-assets")
    s3.create_bucket(Bucket=bucket, CreateBucketConfiguration={"LocationConstraint": REGION})
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    note("s3_bucket_versioning", bucket)
    policy = _policy(Principal="*", Action="s3:ListBucket", Resource=f"arn:aws:s3:::{bucket}")
    s3.put_bucket_policy(Bucket=bucket, Policy=policy)
    note("s3_bucket_policy", bucket)
    block = {"BlockPublicAcls": True, "IgnorePublicAcls": True}
    s3.put_public_access_block(Bucket=bucket, PublicAccessBlockConfiguration=block)
    note("s3_bucket_public_access_block", bucket)
    client("dynamodb").create_table(
        TableName=note("dynamodb_table", f"{team}-orders"),
        KeySchema=[{"AttributeName": "order", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "order", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    client("ecr").create_repository(repositoryName=note("ecr_repository", f"{team}-images"))


def _messaging(client, note, team):
    sns, logs, events = map(client, ("sns", "logs", "events"))
    # No queue is made: the provider cannot import one by the loopback URL that moto gives it.
    queue = f"arn:aws:sqs:{REGION}:{ACCOUNT}:{team}-jobs"
    topic = note("sns_topic", sns.create_topic(Name=f"{team}-alerts")["TopicArn"])
    subscription = sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=queue)
    note("sns_topic_subscription", subscription["SubscriptionArn"])
    group = note("cloudwatch_log_group", f"/{team}/web")
    logs.create_log_group(logGroupName=group)
    logs.put_retention_policy(logGroupName=group, retentionInDays=30)
    metric = {"metricName": "Errors", "metricNamespace": team, "metricValue": "1"}
    metric["unit"] = "Count"
    logs.put_metric_filter(
        logGroupName=group,
        filterName="errors",
        filterPattern="ERROR",
        metricTransformations=[metric],
    )
    note("cloudwatch_log_metric_filter", group, "errors")
    client("cloudwatch").put_metric_alarm(
        AlarmName=note("cloudwatch_metric_alarm", f"{team}-errors"),
        AlarmActions=[topic],
        MetricName="Errors",
        Namespace=team,
        Statistic="Sum",
        Period=60,
        EvaluationPeriods=1,
        Threshold=5,
        ComparisonOperator="GreaterThanThreshold",
    )
    rule = note("cloudwatch_event_rule", f"{team}-nightly")
    events.put_rule(Name=rule, ScheduleExpression="rate(1 day)")
    events.put_targets(Rule=rule, Targets=[{"Id": "jobs", "Arn": queue}])
    note("cloudwatch_event_target", rule, "jobs")


def _settings(client, note, team):
    kms, ssm = client("kms"), client("ssm")
    key = kms.create_key(Description=f"Orders of {team}", KeyUsage="ENCRYPT_DECRYPT")
    key = note("kms_key", key["KeyMetadata"]["KeyId"])
    kms.create_alias(AliasName=note("kms_alias", f"alias/{team}"), TargetKeyId=key)
    name = note("ssm_parameter", f"/{team}/token")
    ssm.put_parameter(Name=name, Value=secret_of(team), Type="SecureString")
    note("secretsmanager_secret", client("secretsmanager").create_secret(Name=f"{team}-db")["ARN"])


def _services(client, note, team, role):
    route53 = client("route53")
    zone = route53.create_hosted_zone(Name=f"{team}.test", CallerReference=team)["HostedZone"]["Id"]
    zone = note("route53_zone", zone.rpartition("/")[2])
    for host in "www", "api":
        record = {"Name": f"{host}.{team}.test", "Type": "A", "TTL": 60}
        record["ResourceRecords"] = [{"Value": "10.20.1.5"}]
        change = {"Action": "CREATE", "ResourceRecordSet": record}
        route53.change_resource_record_sets(HostedZoneId=zone, ChangeBatch={"Changes": [change]})
        note("route53_record", zone, record["Name"])
    client("ecs").register_task_definition(
        family=note("ecs_task_definition", f"{team}-task"),
        taskRoleArn=role,
        containerDefinitions=[{"name": "web", "image": "web:1", "memory": 128, "essential": True}],
    )


def _balancer(elb, note, team, vpc, subnets, group):
    targets = elb.create_target_group(Name=team, Protocol="HTTP", Port=80, VpcId=vpc)
    targets = note("lb_target_group", targets["TargetGroups"][0]["TargetGroupArn"])
    balancer = elb.create_load_balancer(Name=team, Subnets=subnets, SecurityGroups=[group])
    balancer = note("lb", balancer["LoadBalancers"][0]["LoadBalancerArn"])
    # AWS reports these defaults for every balancer, and moto only once they have been set.
    defaults = [{"Key": key, "Value": value} for key, value in _BALANCER_DEFAULTS.items()]
    elb.modify_load_balancer_attributes(LoadBalancerArn=balancer, Attributes=defaults)
    forward = [{"Type": "forward", "TargetGroupArn": targets}]
    listener = elb.create_listener(
        LoadBalancerArn=balancer, Protocol="HTTP", Port=80, DefaultActions=forward
    )
    note("lb_listener", listener["Listeners"][0]["ListenerArn"])
