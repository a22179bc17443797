package example;

import io.github.cdkekspreflight.ClusterPreflight;
import io.github.cdkekspreflight.VpcEndpointsOptions;
import java.util.List;
import java.util.Map;
import software.amazon.awscdk.App;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.services.ec2.CfnRoute;
import software.amazon.awscdk.services.ec2.SubnetConfiguration;
import software.amazon.awscdk.services.ec2.SubnetSelection;
import software.amazon.awscdk.services.ec2.SubnetType;
import software.amazon.awscdk.services.ec2.Vpc;
import software.amazon.awscdk.services.eks.FargateCluster;
import software.amazon.awscdk.services.eks.KubernetesVersion;
import software.amazon.awscdk.services.lambda.LayerVersion;

/** A stock cluster that keeps its class, in a VPC whose ECR endpoints are central. The network's stack gets the other endpoints. */
public final class AdoptedApp {
    public static void main(String[] args) {
        App app = new App();
        Stack network = new Stack(app, "Network");
        Vpc vpc = Vpc.Builder.create(network, "Vpc")
                .subnetConfiguration(List.of(SubnetConfiguration.builder().name("app").subnetType(SubnetType.PRIVATE_ISOLATED).build()))
                .build();
        SubnetSelection subnets = SubnetSelection.builder().subnetGroupName("app").build();
        vpc.getIsolatedSubnets().forEach(subnet -> CfnRoute.Builder.create(network, subnet.getNode().getId() + "ToHub")
                .routeTableId(subnet.getRouteTable().getRouteTableId())
                .destinationCidrBlock("10.0.0.0/8")
                .transitGatewayId("tgw-0123")
                .build());

        Stack stack = new Stack(app, "Platform");
        FargateCluster cluster = FargateCluster.Builder.create(stack, "Cluster")
                .version(KubernetesVersion.V1_35)
                .kubectlLayer(LayerVersion.fromLayerVersionArn(stack, "Kubectl", "arn:aws:lambda:eu-west-1:111122223333:layer:kubectl:1"))
                .vpc(vpc)
                .vpcSubnets(List.of(subnets))
                .build();

        ClusterPreflight preflight = ClusterPreflight.Builder.create(stack, "Preflight")
                .cluster(cluster)
                .verifyCoreDns(true)
                .coreDnsTimeout(Duration.minutes(5))
                .centralEndpoints(List.of("ecr.api", "ecr.dkr"))
                .build();
        preflight.addVpcEndpoints(VpcEndpointsOptions.builder().scope(network).subnets(subnets).build());
        cluster.addManifest("Shop", Map.of("apiVersion", "v1", "kind", "Namespace", "metadata", Map.of("name", "shop")))
                .getNode().addDependency(preflight.getCoreDnsReady());

        app.synth();
    }
}
