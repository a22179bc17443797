"""A stock cluster that keeps its class, in a VPC whose ECR endpoints are central. The network's stack gets the other endpoints."""

from aws_cdk import App, Duration, Stack, aws_ec2 as ec2, aws_eks as eks, aws_lambda as lambda_
from cdk_eks_preflight import ClusterPreflight

app = App()
network = Stack(app, "Network")
isolated = ec2.SubnetConfiguration(name="app", subnet_type=ec2.SubnetType.PRIVATE_ISOLATED)
vpc = ec2.Vpc(network, "Vpc", subnet_configuration=[isolated])
subnets = ec2.SubnetSelection(subnet_group_name="app")
for subnet in vpc.isolated_subnets:
    ec2.CfnRoute(subnet, "ToHub", route_table_id=subnet.route_table.route_table_id, destination_cidr_block="10.0.0.0/8", transit_gateway_id="tgw-0123")

stack = Stack(app, "Platform")
cluster = eks.FargateCluster(
    stack,
    "Cluster",
    version=eks.KubernetesVersion.V1_35,
    kubectl_layer=lambda_.LayerVersion.from_layer_version_arn(stack, "Kubectl", "arn:aws:lambda:eu-west-1:111122223333:layer:kubectl:1"),
    vpc=vpc,
    vpc_subnets=[subnets],
)

preflight = ClusterPreflight(
    stack, "Preflight", cluster=cluster, verify_core_dns=True, core_dns_timeout=Duration.minutes(5), central_endpoints=["ecr.api", "ecr.dkr"]
)
preflight.add_vpc_endpoints(scope=network, subnets=subnets)
cluster.add_manifest("Shop", {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}).node.add_dependency(preflight.core_dns_ready)

app.synth()
